#pragma once
#include <fcntl.h>
#include <billhook/core/wire.hpp>
#include <billhook/git/refs.hpp>
#include <billhook/git/repo.hpp>
#include <billhook/git/status.hpp>
#include <billhook/sandbox/private_git.hpp>
#include <billhook/sandbox/variables.hpp>

namespace billhook::sandbox {

struct PrivateGit::State {
  std::string part;
  std::string branch;
  Strings submodules;
  Sha tip;
  std::string head;   ///< A ref, or a commit.
  std::string index;  ///< A digest.

  bool operator==(const State&) const = default;
  void members(auto& each) {
    each("part", part), each("branch", branch), each("submodules", submodules), each("tip", tip), each("head", head),
        each("index", index);
  }

  /// With what the checkout has now.
  State as_in(const fs::path& git_dir) const {
    auto state = *this;
    state.tip = branch.empty() ? Sha{} : git::read_ref(git::common_dir(git_dir), branch).value_or(Sha{});
    state.head = git::read_symbolic_ref(git_dir, "HEAD");
    if (state.head.empty()) state.head = git::read_ref(git_dir, "HEAD").value_or(Sha{}).text;
    state.index = digest(sys::read_file(git_dir / "index").value_or(""));
    return state;
  }
};

namespace detail {

/// The files and flat folders in which git keeps an unfinished merge, rebase or the like.
constexpr std::array operation_files{"MERGE_HEAD",   "MERGE_MSG",   "MERGE_MODE",   "SQUASH_MSG",   "CHERRY_PICK_HEAD",
                                     "REVERT_HEAD",  "REBASE_HEAD", "rebase-merge", "rebase-apply", "sequencer",
                                     "BISECT_START", "BISECT_LOG",  "BISECT_TERMS", "BISECT_NAMES"};

/// What a loss of power leaves of a small file that nobody synced.
inline bool is_lost(std::string_view text) { return text.empty() || text.front() == '\0'; }

/// The names of the files that `name` stands for in `dir`: itself, or those in it.
inline std::vector<fs::path> files_at(const fs::path& dir, const fs::path& name) {
  if (!fs::is_directory(fs::symlink_status(dir / name)))
    return sys::present(dir / name) ? std::vector{name} : std::vector<fs::path>{};
  auto files = sys::entries_of(dir / name);
  std::erase_if(files, [](const fs::path& file) { return !fs::is_regular_file(file); });
  for (auto& file : files) file = name / file.filename();
  return files;
}

struct Settings {
  std::string text = "[gc]\nauto = 0\n[maintenance]\nauto = false\n";
  fs::path excludes;
  fs::path attributes;
};

inline std::string setting_text(const std::string& key, const std::string& value) {
  const auto first = key.find('.');
  const auto last = key.rfind('.');
  return fmt::format("[{}{}]\n{} = {}\n", key.substr(0, first),
                     first == last ? "" : " " + dump(key.substr(first + 1, last - first - 1)), key.substr(last + 1),
                     dump(value));
}

/// No remote, credential, alias, hook or signing key is among them.
inline Settings settings_of(const git::Git& git) {
  constexpr auto wanted =
      R"(^(core\.(repositoryformatversion|filemode|symlinks|ignorecase|autocrlf|eol|safecrlf|whitespace|sparsecheckout.*|excludesfile|attributesfile)|index\.sparse|extensions\.objectformat|user\.(name|email)|(filter|merge|diff)\..+\..+|merge\.conflictstyle)$)";
  const auto own = (sys::env("XDG_CONFIG_HOME").empty() ? fs::path(sys::env("HOME")) / ".config"
                                                        : fs::path(sys::env("XDG_CONFIG_HOME"))) /
                   "git";
  Settings found{.excludes = own / "ignore", .attributes = own / "attributes"};
  for (const auto& [key, value] : git.settings_like(wanted)) {
    if (key == "core.excludesfile" || key == "core.attributesfile") {
      (key == "core.excludesfile" ? found.excludes : found.attributes) =
          value.starts_with("~/") ? sys::env("HOME") + value.substr(1) : value;
    } else {
      found.text += setting_text(key, value);
    }
  }
  return found;
}

/// Whether commits after `start` have a file in the clear that git-crypt should have encrypted.
inline bool has_plain_text(const git::Git& git, const std::set<Sha>& tips, const Sha& start) {
  std::string range = start.empty() ? "" : fmt::format("^{}\n", start);
  for (const auto& tip : tips) range += tip.text + "\n";
  const auto commits = git.read({"rev-list", "--ignore-missing", "--stdin", "--not", "--branches", "--remotes"}, range);
  const auto raw =
      split(git.read({"diff-tree", "--stdin", "-r", "-m", "-z", "--no-commit-id", "--no-renames", "--diff-filter=d"},
                     commits),
            '\0');
  for (std::size_t i = 0; i + 1 < raw.size(); i += 2) {
    if (git.read({"check-attr", "filter", "--", raw[i + 1]}).find(": filter: git-crypt") == std::string::npos) continue;
    const auto blob = git.attempt({"cat-file", "blob", split(raw[i], ' ').at(3)}).out;
    if (!blob.empty() && !blob.starts_with(std::string_view("\0GITCRYPT", 9))) return true;
  }
  return false;
}

}  // namespace detail

PrivateGit::PrivateGit(const fs::path& folder, const fs::path& top, std::string part)
    : part_(std::move(part)),
      checkout_(part_.empty() ? top : top / part_),
      dir_(fs::weakly_canonical(folder) / (part_.empty() ? "git" : "git-" + digest(part_))) {}

std::vector<PrivateGit> PrivateGit::open_in(const fs::path& folder, const fs::path& top) {
  std::vector<PrivateGit> found;
  for (const auto& file : sys::entries_of(folder)) {
    if (const auto text = file.extension() == ".agreed" ? sys::read_file(file) : std::nullopt)
      found.emplace_back(folder, top, from_wire<State>(parse_json(*text)).part);
  }
  return found;
}

fs::path PrivateGit::inside() const { return "/run/billhook" / dir_.filename(); }

bool PrivateGit::has(const fs::path& name) const {
  std::error_code none;
  return fs::canonical(dir_ / name, none) == dir_ / name && fs::is_regular_file(dir_ / name, none);
}

std::string PrivateGit::read(const fs::path& name) const {
  return has(name) ? sys::read_file(dir_ / name).value_or("") : "";
}

void PrivateGit::write(const fs::path& name, std::string_view content) const {
  auto path = dir_;
  for (const auto& part : name.parent_path()) {
    if (path /= part; !fs::is_directory(fs::symlink_status(path))) fs::remove(path);
  }
  const auto draft = beside(".draft");
  sys::write_all(sys::open_file(draft, O_WRONLY | O_CREAT | O_TRUNC).get(), content);
  fs::create_directories(path);
  if (fs::is_directory(fs::symlink_status(dir_ / name))) sys::remove_tree(dir_ / name);
  fs::rename(draft, dir_ / name);
}

std::map<std::string, Sha> PrivateGit::refs() const {
  std::map<std::string, Sha> found;
  const auto add = [&](const std::string& ref, const std::string& hash) {
    if (git::is_whole_hash(hash)) found[ref] = {hash};
  };
  for (const auto& line : split(read("packed-refs"), '\n'))
    add(line.substr(line.find(' ') + 1), line.substr(0, line.find(' ')));
  std::error_code none;
  for (const auto& file : fs::recursive_directory_iterator(dir_ / "refs", none)) {
    if (const auto name = file.path().lexically_relative(dir_); name.extension() != ".lock")
      add(name, first_line(read(name)));
  }
  return found;
}

PrivateGit::State PrivateGit::agreed() const {
  return from_wire<State>(parse_json(sys::read_file(beside(".agreed")).value_or("{}")));
}

void PrivateGit::copy_in(State state) const {
  const auto git_dir = git::git_dir(checkout_).value_or("");
  state = state.as_in(git_dir);
  write("HEAD", fmt::format("{}{}\n", git::is_whole_hash(state.head) ? "" : "ref: ", state.head));
  if (!state.tip.empty()) write(state.branch, state.tip.text + "\n");
  for (const auto& file : sys::entries_of(git_dir)) {
    if (const auto name = file.filename(); name == "index" || name.native().starts_with("sharedindex.")) {
      git::copy_index(file, beside(".draft"));
      fs::rename(beside(".draft"), dir_ / name);
    }
  }
  for (const char* name : detail::operation_files) {
    sys::remove_tree(dir_ / name);
    for (const auto& file : detail::files_at(git_dir, name)) write(file, sys::read_file(git_dir / file).value_or(""));
  }
  sys::write_file(beside(".agreed"), dump(to_wire(state)));
}

void PrivateGit::open(const std::string& branch, const Strings& others, const Strings& submodules) const {
  const auto git_dir = git::git_dir(checkout_).value_or("");
  const auto common = git::common_dir(git_dir);
  const git::Git git(checkout_);
  for (const char* name : {"objects", "lfs", "logs/HEAD", "logs/refs/heads"}) {
    if (const auto path = dir_ / name; fs::weakly_canonical(path.parent_path()) == path.parent_path())
      sys::remove_tree(path);
  }
  std::error_code none;
  std::vector<fs::path> locks;
  for (const auto& file : fs::recursive_directory_iterator(dir_, none)) {
    if (file.path().extension() == ".lock") locks.push_back(file);
  }
  for (const auto& lock : locks) fs::remove(lock, none);

  const auto settings = detail::settings_of(git);
  const auto joined = [](const fs::path& first, const fs::path& second) {
    return sys::read_file(first).value_or("") + "\n" + sys::read_file(second).value_or("");
  };
  write("config", settings.text + detail::setting_text("core.attributesfile", inside() / "info/user-attributes"));
  write("info/exclude", joined(settings.excludes, common / "info/exclude"));
  write("info/user-attributes", sys::read_file(settings.attributes).value_or(""));  // The project's override these.
  write("info/attributes", sys::read_file(common / "info/attributes").value_or(""));
  for (const auto& [from, name] : {std::pair{git_dir, "info/sparse-checkout"}, {common, "shallow"}}) {
    if (const auto text = sys::read_file(from / name)) write(name, *text);
  }
  write("objects/info/alternates", "");  // It names the repository's objects only as it is mounted.
  sys::write_all(sys::open_file(beside(".alternates"), O_WRONLY | O_CREAT | O_TRUNC).get(),
                 fmt::format("{}-shared/objects\n", inside()));
  sys::write_all(sys::open_file(beside(".link"), O_WRONLY | O_CREAT | O_TRUNC).get(),
                 fmt::format("gitdir: {}\n", inside()));

  std::string packed;
  if (!sys::entries_of(common / "refs/tags").empty() || sys::present(common / "packed-refs") ||
      sys::present(common / "reftable"))
    packed = git.read({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  for (const auto& line : split(read("packed-refs"), '\n')) {  // What its own git gc has packed.
    if (line.find(" refs/heads/") != std::string::npos || line.ends_with(" refs/stash")) packed += line + "\n";
  }
  write("packed-refs", packed);
  for (const char* name : {"refs", "hooks"}) {
    if (!fs::is_directory(fs::symlink_status(dir_ / name))) fs::remove(dir_ / name);
    fs::create_directory(dir_ / name);
  }
  for (const auto& ref : others) {
    if (const auto commit = git::read_ref(common, ref)) write(ref, commit->text + "\n");
  }
  copy_in({part_, branch.empty() ? git::read_symbolic_ref(git_dir, "HEAD") : branch, submodules});
}

void PrivateGit::add_hook_settings() const {
  const auto gits_own = split(
      "alias branch commit core credential extensions filter gc gpg http https include includeif index lfs "
      "maintenance remote sendemail submodule tag url user",
      ' ');
  auto text = read("config");
  for (const auto& [key, value] : git::Git(checkout_).settings_like(".")) {
    if (!contains(gits_own, key.substr(0, key.find('.'))) &&
        (key.starts_with("secrets.") || !looks_secret(key.substr(key.rfind('.') + 1), value)))
      text += detail::setting_text(key, value);
  }
  write("config", text);
}

void PrivateGit::mount(Mounts& mounts, const fs::path& at) const {
  const auto common = git::common_dir(git::git_dir(checkout_).value_or(""));
  const fs::path shared = inside().string() + "-shared";
  mounts.put(beside(".link"), at / ".git", How::read);
  mounts.put(dir_, inside(), How::write);
  for (const char* name : {"objects", "objects/info"})
    mounts.put(dir_ / name, inside() / name, How::write);  // A mount point cannot be renamed.
  mounts.put(beside(".alternates"), inside() / "objects/info/alternates", How::read);
  for (const char* name : {"objects", "lfs/objects"}) mounts.put(common / name, shared / name, How::read);
  mounts.put(common / "git-crypt", inside() / "git-crypt", How::read);
  for (const auto& line : split(sys::read_file(common / "objects/info/alternates").value_or(""), '\n'))
    mounts.keep_visible(line);
}

void PrivateGit::take_objects(const fs::path& common) const {
  const auto real = git::Git(common).with("GIT_DIR", common);
  const auto run = [](sys::Spawn spawn, int in, int out, std::string_view input = {}) {
    spawn.in = in;
    spawn.out = out;
    if (const auto ran = sys::capture(spawn, input); !ran.exit.ok())
      fail("the commits made in the sandbox cannot be copied: {}", git::complaint(ran));
  };
  std::error_code none;
  for (const auto& file : fs::recursive_directory_iterator(dir_ / "lfs/objects", none)) {
    const auto name = file.path().lexically_relative(dir_);
    if (has(name) && !sys::present(common / name))
      run(real.spawn({"lfs", "clean"}), sys::open_file(file, O_RDONLY).get(), -1);
  }

  if (sys::entries_of(dir_ / "objects").size() < 2) return;
  const auto made = real.with("GIT_OBJECT_DIRECTORY", dir_ / "objects");
  std::string names;
  for (const auto& line :
       split(made.attempt({"cat-file", "--batch-all-objects", "--unordered", "--batch-check"}).out, '\n')) {
    if (const auto fields = split(line, ' '); fields.size() == 3) names += fields[0] + "\n";
  }
  if (names.empty()) return;
  const auto pack = sys::open_file(beside(".pack"), O_RDWR | O_CREAT | O_TRUNC);
  fs::remove(beside(".pack"));
  run(made.spawn({"pack-objects", "--quiet", "--window=0", "--stdout"}), -1, pack.get(), names);
  ::lseek(pack.get(), 0, SEEK_SET);
  run(real.spawn({"-c", "core.fsync=objects", "-c", "core.fsyncMethod=batch", "unpack-objects", "-q"}), pack.get(), -1);
  // git reports success although it could not move a batch into place.
  if (real.read({"cat-file", "--batch-check=%(objectname)", "--buffer"}, names) != names)
    fail("the commits made in the sandbox cannot be copied; check the space and permissions of {}", common / "objects");
}

/// A person who continues it or gives it up must run no command of the agent's, and move no branch but `branch`.
void PrivateGit::take_operation(const fs::path& git_dir, const std::string& branch) const {
  if (has("MERGE_HEAD") && detail::is_lost(read("MERGE_HEAD"))) return;
  for (const char* name : detail::operation_files) {
    if (sys::present(git_dir / name)) sys::remove_tree(git_dir / name);
    for (const auto& file : detail::files_at(dir_, name)) {
      auto text = read(file);
      if (file.filename() == "git-rebase-todo") {
        auto steps = split(text, '\n');
        std::erase_if(steps, [](const auto& step) {  // exec and update-ref, in full or by their letters.
          return trim(step).find_first_of("xu") == 0 || trim(step).starts_with("exec");
        });
        text = terminated(steps, '\n');
      }
      if (file.filename() == "head-name" && trim(text) != branch) text = "detached HEAD\n";
      if (has(file) && file.filename() != "update-refs") sys::write_file(git_dir / file, text);
    }
  }
}

/// git outside would obey the settings of a repository that the index names as a submodule, so a new one stays out.
void PrivateGit::take_index(const fs::path& git_dir, const State& was, bool as_it_is) const {
  const auto is_inside = [](const std::string& entry) {
    const auto path = "/" + lower(entry.substr(entry.find('\t') + 1)) + "/";
    return std::ranges::none_of(std::array{"//", "/../", "/.git/"},
                                [&](const char* part) { return path.find(part) != std::string::npos; });
  };
  const Strings list{"ls-files", "-z", "--stage"};
  const git::PrivateIndex index(git::Git(checkout_), git_dir,
                                as_it_is && has("index") ? dir_ / "index" : git_dir / "index");
  const auto listed = index.git().attempt(list);
  auto entries = split(listed.out, '\0');
  if (!listed.exit.ok() || !std::ranges::all_of(entries, is_inside)) {
    git::copy_index(git_dir / "index", index.file());
    as_it_is = false;
  }
  if (!as_it_is) {
    index.git().write({"reset", "--quiet", "--no-refresh", "HEAD", "--", "."});
    entries = split(index.git().read(list), '\0');
  }
  Strings nested;
  for (const auto& entry : entries) {
    const auto path = entry.starts_with("160000") ? entry.substr(entry.find('\t') + 1) : "";
    if (!path.empty() && !contains(was.submodules, path) && sys::present(checkout_ / path / ".git"))
      nested.push_back(path);
  }
  if (!nested.empty()) index.git().write({"update-index", "--force-remove", "-z", "--stdin"}, terminated(nested, '\0'));
  git::copy_index(index.file(), git_dir / "index");
}

Leftovers PrivateGit::take(const fs::path& common) const {
  const auto was = agreed();
  const auto found = git::git_dir(checkout_);
  const auto git_dir = found && git::common_dir(*found) == common ? *found : fs::path();
  const auto git = git_dir.empty() ? git::Git(common).with("GIT_DIR", common) : git::Git(checkout_);

  // Refs are read before objects, so that each has its objects although work goes on.
  auto is = was;
  auto known = refs();
  if (const auto line = first_line(read("HEAD")); !detail::is_lost(line))
    is.head = line.starts_with("ref: ") ? line.substr(5) : line;
  if (known.contains(was.branch)) is.tip = known.at(was.branch);
  is.index = digest(read("index"));
  const auto head = git::is_whole_hash(is.head) ? Sha{is.head} : known[is.head];
  Leftovers left;
  for (const auto& log : {fs::path("logs/HEAD"), fs::path("logs") / was.branch, fs::path("logs/refs/stash")}) {
    for (const auto& entry : has(log) ? git::read_reflog(dir_ / log) : std::vector<git::ReflogEntry>{}) {
      if (git::is_whole_hash(entry.commit.text) && entry.message.find("(pick): ") == std::string::npos)
        (log.filename() == "stash" ? left.stashes : left.commits).insert(entry.commit);
    }
  }
  for (const auto& [ref, commit] : known) {
    const bool is_packed_tag = ref.starts_with("refs/tags/") && !has(ref);
    if (ref != "refs/stash" && !is_packed_tag && commit != git::read_ref(common, ref)) left.commits.insert(commit);
  }
  left.commits.erase(Sha{});

  const bool encrypts = sys::present(common / "git-crypt");
  const bool moved = is.tip != was.tip || is.head != was.head;
  auto made = left.commits;
  made.insert(left.stashes.begin(), left.stashes.end());
  if (encrypts && !git_dir.empty() && !made.empty() &&
      detail::has_plain_text(git.with("GIT_ALTERNATE_OBJECT_DIRECTORIES", dump((dir_ / "objects").string())), made,
                             was.tip)) {
    sys::say("commits made in the sandbox have git-crypt's files in the clear, so only the files are kept");
    return {};
  }

  take_objects(common);

  const auto is_whole = [&](const Sha& commit) {
    return !commit.empty() && git.test({"rev-list", "--objects", "--quiet", commit.text + "^{commit}", "--not",
                                        "--branches", "--remotes"});
  };
  const std::string why = "billhook: take over from the sandbox";
  auto tip = is.tip;
  const bool on_other_branch = !git::is_whole_hash(is.head) && is.head != was.branch;
  if (moved && on_other_branch && !tip.empty() && !head.empty() && git.is_ancestor(tip, head)) tip = head;
  if (moved && tip != was.tip && is_whole(tip)) {
    if (const auto outside = git::read_ref(common, was.branch);
        outside && *outside != was.tip && !git.is_ancestor(*outside, tip))
      sys::say(fmt::format(
          "{:.12} was committed on {} during the run; its files stay in the worktree, and the commit is salvaged",
          outside->text, was.branch));
    git.write({"update-ref", "--create-reflog", "-m", why, was.branch, tip.text});
  }
  if (!git_dir.empty()) {
    if (moved && (is.head == was.branch || (on_other_branch && tip == head))) {
      if (git::read_symbolic_ref(git_dir, "HEAD") != was.branch) git.write({"symbolic-ref", "HEAD", was.branch});
    } else if ((moved || on_other_branch) && is_whole(head)) {
      git.write({"update-ref", "--no-deref", "-m", why, "HEAD", head.text});
    }
    if (moved || is.index != was.index) take_operation(git_dir, was.branch);
    if (moved || (is.index != was.index && !encrypts)) take_index(git_dir, was, !encrypts);
    if (is != was) sys::write_file(beside(".agreed"), dump(to_wire(was.as_in(git_dir))));
  }
  return left;
}

bool PrivateGit::has_moved() const {
  const auto was = agreed();
  return refs()[was.branch] != was.tip || !first_line(read("HEAD")).ends_with(was.head);
}

void PrivateGit::follow() const {
  const auto was = agreed();
  if (const auto git_dir = git::git_dir(checkout_); git_dir && was.as_in(*git_dir) != was) copy_in(was);
}

void PrivateGit::close() const {
  fs::remove(beside(".agreed"));
  sys::remove_tree(dir_ / "objects");
}

}  // namespace billhook::sandbox
