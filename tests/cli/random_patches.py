"""usage: random_patches.py DIR SEED...

For each seed, makes a repository in DIR with a random tree and a ticket that changes it at random. Then checks that
git apply, git am and patch-apply each give the ticket's files, and that patch-apply --reverse gives back the first.

A tree is a dict from path to (kind, content), both in bytes; the kinds are "file", "program" and "link".
"""
import json
import os
import random
import shutil
import subprocess
import sys

NAMES = [b"a", b"b", b"a b", b" lead", b"trail ", b"-dash", b"tab\there", b"new\nline", b'quo"te', b"back\\slash",
         b"*", b":(top)x", "é日本".encode(), b"caf\xe9", b"a => b", b"dev", b"null", b"cr\r"]
LINES = [b"", b" ", b"trailing \t", b" \tindent", b"-- ", b"---", b"--- a/x", b"+++ b/x", b"@@ -1 +1 @@", b"caf\xe9",
         b"diff --git a/x b/x", b"From 0 Mon Sep 17 00:00:00 2001", b"\\ No newline at end of file", b"lone\rreturn"]
SETTINGS = {
    "apply.ignoreWhitespace": ["change"], "apply.whitespace": ["fix", "error"], "color.ui": ["always"],
    "core.abbrev": ["4"], "core.quotePath": ["false"], "diff.algorithm": ["patience", "histogram"],
    "diff.context": ["0"], "diff.external": ["false"], "diff.hostile.textconv": ["od"],
    "diff.hostile.command": ["false"], "diff.interHunkContext": ["9"], "diff.mnemonicPrefix": ["true"],
    "diff.noprefix": ["true"], "diff.orderFile": ["/dev/null"], "diff.relative": ["true"], "diff.renameLimit": ["1"],
    "diff.renames": ["copies", "false"], "diff.suppressBlankEmpty": ["true"],
}


def random_path(rng):
    return b"/".join(rng.choices(NAMES, k=rng.randint(1, 3)))


def random_entry(rng):
    shape = rng.choice(["text", "text", "crlf", "binary", "empty", "link"])
    if shape == "link":
        return "link", rng.choice([b".", b"nowhere/" + random_path(rng)])
    ending = b"\r\n" if shape == "crlf" else b"\n"
    lines = [rng.choice([rng.choice(LINES), b"%d" % rng.randrange(999)]) for _ in range(rng.randint(1, 30))]
    text = ending.join(lines) + rng.choice([ending, b""])
    content = {"binary": b"\0" + rng.randbytes(rng.randrange(2000)), "empty": b""}.get(shape, text)
    return rng.choice(["file", "file", "program"]), content


def put(tree, path, entry):
    """Whatever is above or below the path gives way."""
    path = path.replace(b" /", b"_/")  # git apply 2.39 cannot read git's own header for a folder that ends in a space.
    for other in [other for other in tree if other.startswith(path + b"/") or path.startswith(other + b"/")]:
        del tree[other]
    tree[path] = entry


def changed(rng, start):
    tree = dict(start)
    for _ in range(rng.randint(5, 15)):
        put(tree, random_path(rng), random_entry(rng))
        path = rng.choice(sorted(tree))
        kind, content = tree[path]
        at = rng.randint(0, len(content))
        edited = kind, content[:at] + rng.choice(LINES) + b"\n" + content[at:]
        rng.choice([
            lambda: tree.pop(path),
            lambda: put(tree, path, edited),
            lambda: put(tree, path, random_entry(rng)),
            lambda: put(tree, path, ("file" if kind != "file" else "program", content)),
            lambda: put(tree, random_path(rng), tree.pop(path)),
            lambda: (tree.pop(path), put(tree, random_path(rng), edited)),
            lambda: put(tree, path + b"/" + rng.choice(NAMES), tree[path]),
            lambda: put(tree, path.split(b"/")[0], tree[path]),
        ])()
    return tree


def write(top, tree):
    for entry in os.scandir(top):
        if entry.name != b".git":
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.remove)(entry.path)
    for path, (kind, content) in tree.items():
        path = os.path.join(top, path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if kind == "link":
            os.symlink(content, path)
            continue
        with open(path, "wb") as file:
            file.write(content)
        os.chmod(path, 0o755 if kind == "program" else 0o644)


def read(top, prefix=b""):
    tree = {}
    for entry in os.scandir(top):
        if entry.name == b".git":
            continue
        if entry.is_symlink():
            tree[prefix + entry.name] = "link", os.readlink(entry.path)
        elif entry.is_dir():
            tree.update(read(entry.path, prefix + entry.name + b"/"))
        else:
            with open(entry.path, "rb") as file:
                tree[prefix + entry.name] = "program" if entry.stat().st_mode & 0o100 else "file", file.read()
    return tree


def check(folder, seed):
    rng = random.Random(seed)
    repo = os.fsencode(f"{folder}/seed-{seed}")
    clone = repo + b"-clone"

    def run(*argv, cwd=repo):
        done = subprocess.run(argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
        assert done.returncode == 0, f"seed {seed}: {argv}: {done.stderr}"
        return done.stdout

    def expect(top, tree, after):
        found = read(top)
        wrong = [path for path in {*found, *tree} if found.get(path) != tree.get(path)]
        assert not wrong, f"seed {seed}: after {after}, these differ: {wrong}"

    start = {}
    for _ in range(15):
        put(start, random_path(rng), random_entry(rng))
    end = changed(rng, start)
    run("git", "init", repo, cwd=folder)
    write(repo, start)
    run("git", "add", "--all")
    run("git", "commit", "--message=Start")
    run("git", "clone", "--no-local", repo, clone)
    with open(repo + b"/.git/info/attributes", "w") as attributes:
        attributes.write("* diff=hostile\n")
    for key in rng.sample(sorted(SETTINGS), 12):
        run("git", "config", key, rng.choice(SETTINGS[key]))

    run("ticket-add", "A random change")
    write(os.fsencode(json.loads(run("wt-cut", "1"))["wt"]["path"]), end)
    run("wt-commit", "1")
    patch = json.loads(run("patch-build", "1"))["patch"]["path"]

    run("git", "apply", "--whitespace=nowarn", "--index", patch, cwd=clone)
    expect(clone, end, "git apply")
    run("git", "reset", "--hard", cwd=clone)
    run("git", "am", "--keep-cr", patch, cwd=clone)
    assert run("git", "rev-parse", "HEAD:", cwd=clone) == run("git", "rev-parse", "billhook/1:"), f"seed {seed}: git am"
    run("patch-apply", "1")
    expect(repo, end, "patch-apply")
    run("patch-apply", "--reverse", "1")
    expect(repo, start, "patch-apply --reverse")


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        check(sys.argv[1], int(argument))
