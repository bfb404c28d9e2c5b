#!/usr/bin/env bats
# What a project finds inside the sandbox: its paths, toolchains, caches and variables, and why something is missing.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # Quoted scripts run later, and `run` sets output and stderr.
load helper
load landing
load sandbox

# listen SOCKET SCRIPT: a daemon outside, which runs the script with each line that it gets as $1, and answers with its output.
listen() {
  mkdir -p "${1%/*}"
  background python3 -c 'import socketserver, subprocess, sys
class Run(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(subprocess.run(["sh", "-c", sys.argv[2], "sh", self.rfile.readline().strip()], stdout=-1).stdout)
socketserver.UnixStreamServer(sys.argv[1], Run).serve_forever()' "$@"
  eventually test -S "$1"
  commit_file ask 'import socket, sys
with socket.socket(socket.AF_UNIX) as daemon:
    if daemon.connect_ex(sys.argv[1]):
        sys.exit(f"Cannot connect to the daemon at unix://{sys.argv[1]}. Is it running?")
    daemon.sendall(sys.argv[2].encode() + b"\n")
    print(daemon.makefile().read(), end="")'
}

@test "set-up, the agent and both gates work at the main checkout's path, and only set-up can read the person's files" {
  echo mine >draft
  commit_file where 'echo "$PWD $BILLHOOK_WT $(git rev-parse --show-toplevel) $(cat "$BILLHOOK_MAIN/draft" "$BILLHOOK_MAIN/.git/config" 2>/dev/null)."'
  boxed 'touch new; sh where' '[worktree]' 'setup = "sh where"' '[gate]' 'run = "sh where"'

  run -0 --separate-stderr sh -c 'ticket-add Work | wt-cut | agent-run | wt-commit | gate-run | handoff'
  commit_file other 1 && wt-land 1

  here=$(wt 1)
  assert_record ".agent.summary == \"$here $here $here .\"" # A log names the place as a person would.
  assert_equal "$(cat "$STATE"/logs/1/*setup.log | grep -v '^\$' | sort -u)" "$here $here $here mine."
  assert_equal "$(cat "$STATE"/logs/1/*gate.log | grep -v '^\$' | sort -u)" "$here $here $here ."
  assert_equal "$(said 'echo "$PWD $BILLHOOK_WT" | tr / :')" "$(tr / : <<<"$REPO $REPO")"
}

# bats test_tags=apt:python3-venv
@test "an editable install in the person's virtualenv tests the ticket's files, and an install inside repoints nothing" {
  commit_file src/shop.py 'TOTAL = 5' && commit_file .gitignore $'.venv\n__pycache__'
  python3 -m venv --without-pip .venv
  link=$(echo "$REPO"/.venv/lib/python3*/site-packages)/shop.pth
  echo "$REPO/src" >"$link"
  export VIRTUAL_ENV=$REPO/.venv PATH=$REPO/.venv/bin:$PATH
  tested=('[gate]' "run = 'python -c \"import shop; assert shop.TOTAL == 5\"'")

  boxed "echo 'TOTAL = (' >src/shop.py; echo elsewhere >'$link'; true" "${tested[@]}"
  work | wt-commit | handoff
  halts gate-failed wt-land 1
  boxed 'echo "# Sums." >>src/shop.py' "${tested[@]}"
  work | wt-commit | wt-land

  assert_equal "$(files_of main) $(<"$link")" ".gitignore README.md src/shop.py $REPO/src"
  assert_ticket 2 '.status == "done"'
}

@test "toolchains in the home folder run, and what is written there does not last" {
  local homes=(.rustup/toolchains/stable .nvm/versions/node/v22 .pyenv/versions/3.13 .local/share/uv/python/3.13
    miniforge3/envs/shop sdk/go1.25 .sdkman/candidates/java/21 .local/share/mise/installs/ruby/3)
  for dir in "${homes[@]}"; do executable "$HOME/$dir/bin/tool" 'printf x'; done
  executable "$HOME/.cargo/bin/shim" "cd; for dir in ${homes[*]}; do \$dir/bin/tool; rm -f \$dir/bin/tool 2>/dev/null; done; echo"

  PATH=$HOME/.cargo/bin:$PATH run -0 said shim

  assert_equal "$output" xxxxxxxx
  assert_equal "$(find "$HOME" -name tool | wc -l)" 8
}

@test "programs are found below a cache, through a linked folder, and as links" {
  executable "$HOME/.cache/pypoetry/shop/bin/one" 'printf 1'
  executable "$HOME/versions/22/bin/two" 'printf 2'
  executable "$HOME/tools/three" 'echo 3'
  mkdir -p "$HOME/.local/bin" && ln -s ../../tools/three "$HOME/.local/bin" && ln -s versions/22 "$HOME/current"
  assert_equal "$(PATH=$HOME/.cache/pypoetry/shop/bin:$HOME/current/bin:$HOME/.local/bin:$PATH said 'one; two; three')" 123
}

@test "what set-up installs in the active virtualenv is there for that checkout, and for no other" {
  mkdir "$HOME/venv" && touch "$HOME/venv/pyvenv.cfg"
  export VIRTUAL_ENV=$HOME/venv
  if [[ $(bwrap --help) != *--overlay* ]]; then # Before 0.11 it is read-only.
    assert_equal "$(said 'touch ~/venv/new 2>/dev/null; ls ~/venv')" pyvenv.cfg
    return
  fi
  for id in 1 2; do
    assert_equal "$(said 'ls ~/venv | xargs' '[worktree]' 'setup = "touch ~/venv/$BILLHOOK_TICKET"')" "$id pyvenv.cfg"
  done
  wt-drop 1 2
  assert_equal "$(ls "$HOME/venv") $(ls "$STATE/private")" 'pyvenv.cfg '
}

@test "package caches last from one ticket to the next, apart from the person's" {
  mkdir "$HOME/.npm" && touch "$HOME/.npm/mine"
  caches='.npm .cache/pip .cargo/registry go/pkg/mod .m2/repository'
  said "cd; for dir in $caches; do mkdir -p \$dir; touch \$dir/fetched; done"

  assert_equal "$(said "cd; find $caches -type f -printf '%f '; echo end")" 'fetched fetched fetched fetched fetched end'
  assert_equal "$(ls "$HOME/.npm")" mine
}

@test "a change that passes only with a dependency that the agent edited in the cache does not land" {
  boxed 'mkdir -p ~/.cargo/registry/src && echo patched >~/.cargo/registry/src/lib.rs && touch needs-patch' \
    '[gate]' 'run = "test ! -e needs-patch || grep patched ~/.cargo/registry/src/lib.rs"'
  work | wt-commit | gate-run | handoff
  halts gate-failed wt-land 1
  assert_equal "$(files_of main)" README.md
}

@test "a registry's settings and variables come in only when it is named" {
  echo registry >"$HOME/.npmrc"
  mkdir "$HOME/.m2" && echo maven >"$HOME/.m2/settings.xml"
  export NPM_TOKEN=dummy
  look='echo "[$(cat ~/.npmrc ~/.m2/settings.xml 2>/dev/null)] [$NPM_TOKEN]"'

  assert_equal "$(said "$look")" '[] []'
  assert_equal "$(said "$look" 'registries = ["npm"]')" '[registry] [dummy]'
  boxed true 'registries = ["nmp"]'
  run -2 --separate-stderr ticket-list
  assert_said nmp maven
}

@test "slot-run inside waits in the same queue as outside" {
  background slot-run sh -c 'touch "$TMP/holding"; sleep 600'
  eventually test -e "$TMP/holding"
  assert_equal "$(said 'slot-run --timeout 1s true 2>/dev/null; echo $?')" 124
}

@test "a build folder that the environment shares is not used" {
  assert_equal "$(CARGO_TARGET_DIR=$TMP/target said 'echo "[$CARGO_TARGET_DIR]"')" '[]'
}

@test "variables that look secret stay out unless they are named, and only an agent has the model providers'" {
  export AWS_SECRET_ACCESS_KEY=planted STRIPE_KEY=planted SSH_AUTH_SOCK=planted DATABASE_URL=postgres://me:planted@localhost/shop
  export OPENROUTER_API_KEY=planted KEYBOARD=planted
  commit_file look 'cat /proc/*/environ 2>/dev/null | tr "\0" "\n" | grep planted | cut -d= -f1 | sort -u | xargs'

  assert_equal "$(said 'sh look' '[worktree]' 'setup = "sh look >seen"')" 'KEYBOARD OPENROUTER_API_KEY'
  assert_equal "$(<"$(wt 1)/seen")" KEYBOARD
  assert_equal "$(said 'sh look' 'variables = ["STRIPE_KEY"]')" 'KEYBOARD OPENROUTER_API_KEY STRIPE_KEY'
}

@test "an agent has its CLI's login and settings, and changes only the login" {
  mkdir -p "$HOME/.claude/hooks" "$HOME/.codex"
  for file in .claude/settings.json .claude/hooks/stop .claude/.credentials.json .claude.json .codex/auth.json; do echo mine >"$HOME/$file"; done
  executable "$TMP/bin/claude-like" 'cd; files=$(find .claude* .codex -type f 2>/dev/null); cat $files | xargs
    for file in $files .claude/history; do echo theirs 2>/dev/null >$file; done; true'
  config '[agent.main]' 'engine = "command"' "command = ['$TMP/bin/claude-like']"

  run -0 --separate-stderr work

  assert_record '.agent.summary == "mine mine mine mine"'
  assert_equal "$(cd && grep -rl theirs .claude* .codex)" .claude/.credentials.json
}

@test "an agent that is only given a vendor's model gets no login of that vendor's CLI" {
  mkdir "$HOME/.claude" && echo mine >"$HOME/.claude/.credentials.json"
  executable "$TMP/bin/other" 'cat ~/.claude/.credentials.json || echo none'
  config '[agent.main]' 'engine = "command"' "command = ['$TMP/bin/other', '--model', 'anthropic/claude-sonnet-4-5']"

  assert_json "$(work)" '.agent.summary == "none"'
}

@test "a wrapper or a package that is named after a CLI gets its login" {
  mkdir "$HOME/.claude" && echo mine >"$HOME/.claude/.credentials.json"
  commit_file claude-wrap.sh 'cat ~/.claude/.credentials.json'
  config '[agent.main]' 'engine = "command"' "command = ['sh', 'claude-wrap.sh']"

  assert_json "$(work)" '.agent.summary == "mine"'
}

@test "a set-up or a gate that fails says what it named that is kept out, and the line that lets it in" {
  mkdir "$HOME/data" && echo 1 | tee "$HOME/data/sample" >"$HOME/.npmrc"
  export SHOP_TOKEN=dummy
  boxed 'touch new' '[worktree]' 'setup = "cat ~/.npmrc"'
  run -1 --separate-stderr work
  assert_said 'put registries = ["npm"] under [sandbox]'

  needs=('[gate]' "run = 'cat ~/data/sample; : \${SHOP_TOKEN:?}; test -e ~/data/sample'")
  boxed 'touch new' "${needs[@]}"
  run -1 --separate-stderr gate-run --base
  assert_said 'put readable = ["~/data/sample"] under [sandbox]' 'put variables = ["SHOP_TOKEN"] under [sandbox]'

  boxed 'touch new' 'readable = ["~/data/sample"]' 'variables = ["SHOP_TOKEN"]' "${needs[@]}"
  gate-run --base
}

@test "a container daemon works after one line, and is given the worktree and a project name of its own" {
  listen "$TMP/run/docker.sock" 'touch "$1/built"; cat "$1/README.md"'
  compose=('[gate]' "run = 'python3 ask $TMP/run/docker.sock \$PWD && cmp README.md $REPO/README.md && echo \$COMPOSE_PROJECT_NAME'")
  boxed 'echo Changed. >README.md' "${compose[@]}"
  run -1 --separate-stderr gate-run --base
  line="writable = [\"$TMP/run/docker.sock\"]"
  assert_said "put $line under [sandbox]"

  boxed 'echo Changed $BILLHOOK_TICKET >README.md' "$line" "${compose[@]}"
  for _ in 1 2; do work | wt-commit | gate-run; done

  assert_equal "$(cat "$STATE"/logs/[12]/*gate.log | grep -c '^Changed')" 2
  assert_equal "$(cat "$STATE"/logs/[12]/*gate.log | grep '^billhook-' | sort -u | wc -l)" 2
  [[ ! -e built ]]
}

@test "a database's socket works after one line, with the worktree still at the main checkout's path" {
  listen "$TMP/run/.s.PGSQL.5432" 'echo "$1" | tr / :'
  assert_equal "$(said "python3 ask $TMP/run/.s.PGSQL.5432 \$PWD" "writable = ['$TMP/run']")" "${REPO//\//:}"
}

@test "init offers the agent's ignored local settings for copying" {
  commit_file .gitignore .claude/settings.local.json
  mkdir .claude && echo '{}' | tee .claude/settings.local.json >.mcp.json
  billhook init
  assert_contains "$(<billhook.toml)" 'copy = [".claude/settings.local.json"]'
}

@test "a file of the person's that has a cache's name does not stop the sandbox" {
  SANDBOX='sandbox.writable = ["~/"]' user_config
  echo mine >"$HOME/go"
  worked 'cp ~/go seen'
  assert_equal "$(git show billhook/1:seen)" mine
}
