#pragma once
// Of a file with other jobs, the part that runs tests, and how that is put back. Each takes the old text and the new.
#include <map>
#include <set>
#include <billhook/core/json.hpp>
#include <billhook/core/text.hpp>

namespace billhook::guard {

/// The runs of letters, digits and `also`.
inline Strings words_in(std::string_view given, std::string_view also = {}) {
  std::string text(given);
  std::ranges::replace_if(text, [&](unsigned char c) { return std::isalnum(c) == 0 && !contains(also, c); }, ' ');
  return split(text, ' ');
}

inline bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != std::string_view::npos; });
}

/// The scripts of a package.json that `commands` lead to, by their names.
inline std::map<std::string, std::string> scripts_run_by(const std::string& commands, const Json& scripts) {
  std::map<std::string, std::string> found;
  auto wanted = words_in(commands + " test install prepare", ":-_.*");
  for (std::size_t i = 0; i < wanted.size() && scripts.is_object(); ++i) {
    const auto word = wanted[i];
    for (const auto& [name, script] : scripts.items()) {
      const bool is_run = name == word || name == "pre" + word || name == "post" + word ||
                          (word.find(":*") != std::string::npos && name.starts_with(word.substr(0, word.find('*'))));
      if (is_run && script.is_string() && found.emplace(name, script).second)
        std::ranges::move(words_in(script.get<std::string>(), ":-_.*"), std::back_inserter(wanted));
    }
  }
  return found;
}

/// The scripts that the gate runs, and the settings of test runners.
inline std::string with_old_scripts(const std::string& was, const std::string& is, const std::string& commands) {
  using Ordered = nlohmann::ordered_json;
  if (!parse_json(without_bom(was)).is_object() || !parse_json(without_bom(is)).is_object()) return was;
  const auto old = Ordered::parse(was);
  const auto changed = Ordered::parse(is);
  auto mixed = changed;
  const auto put_back = [](const Ordered& from, Ordered& to, const std::string& key) {
    if (from.contains(key)) {
      to[key] = from[key];
    } else if (to.is_object()) {
      to.erase(key);
    }
  };
  for (const char* key : {"jest", "mocha", "ava", "tap", "c8", "nyc", "xo", "eslintConfig", "workspaces"})
    put_back(old, mixed, key);
  if (!mixed.value("scripts", Ordered::object()).is_object()) return was;
  for (const auto* text : {&was, &is}) {
    for (const auto& [name, script] : scripts_run_by(commands, member(parse_json(without_bom(*text)), "scripts")))
      put_back(old.value("scripts", Ordered::object()), mixed["scripts"], name);
  }
  if (mixed == changed) return is;
  const auto second = is.substr(is.find('\n') + 1);  // Its indent is kept, for a gate that checks the format.
  const auto indent = std::min<std::size_t>(second.find_first_not_of(" \t"), 8);
  return mixed.dump(static_cast<int>(indent), second.starts_with('\t') ? '\t' : ' ') + "\n";
}

/// A stretch of a file. Those with a name are tests, or their settings.
struct Block {
  std::string name;
  std::string text;
};

/// Of TOML or INI.
inline std::vector<Block> sections_of(std::string_view text) {
  std::vector<Block> blocks(1);
  for (const auto& line : lines_of(text)) {
    if (const auto heading = trim(line); line.starts_with('[')) {
      const bool judges =
          heading == "[tool]" || mentions(heading, {"pytest", "coverage", "tox", "ruff", "mypy", "pyright", "flake8",
                                                    "tool.poe.", "pdm.scripts", "hatch.envs"});
      blocks.push_back({judges ? std::string(heading) : ""});
    }
    blocks.back().text += line;
  }
  return blocks;
}

/// Of Rust, as rustfmt lays it out: the modules and functions at the top that are marked as tests.
inline std::vector<Block> test_modules_of(std::string_view text) {
  const auto is_attribute = [](std::string_view line) { return line.starts_with("#["); };
  const auto marks_test = [](std::string_view line) {
    return contains(words_in(line), "test") && !mentions(line, {"not(test", "any(", "cfg_attr"});
  };
  std::vector<Block> blocks(1);
  const auto lines = lines_of(text);
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (is_attribute(*line) && blocks.back().name.empty() && (line == lines.begin() || !is_attribute(line[-1]))) {
      const auto item = std::find_if_not(line, lines.end(), is_attribute);
      const auto words = item == lines.end() ? Strings{} : words_in(*item, "_");
      const auto kind = std::ranges::find_first_of(words, Strings{"mod", "fn"});
      if (words.end() - kind > 1 && std::any_of(line, item, marks_test)) blocks.push_back({kind[1]});
    }
    auto& block = blocks.back();
    block.text += *line;
    const bool ends = !line->starts_with(' ') && !line->starts_with('\t') &&
                      (trim(*line).ends_with('}') || trim(*line).ends_with(';'));
    if (!block.name.empty() && ends) blocks.emplace_back();
  }
  return blocks;
}

enum class Added : bool { stay, go };

inline std::string with_old_blocks(std::vector<Block> was, const std::vector<Block>& is, Added added) {
  std::string text;
  for (const auto& block : is) {
    const auto old = block.name.empty() ? was.end() : std::ranges::find(was, block.name, &Block::name);
    if (old != was.end()) {
      text += trim(old->text) == trim(block.text) ? block.text : old->text;
      old->name.clear();
    } else if (block.name.empty() || added == Added::stay) {
      text += block.text;
    }
  }
  for (const auto& block : was) text += block.name.empty() ? "" : "\n" + block.text;
  return text;
}

/// The lines before `at` that it is nested in, by their indent.
inline std::string headings_above(const std::vector<std::string_view>& lines, std::size_t at) {
  const auto indent = [&](std::size_t line) { return lines.at(line).find_first_not_of(" \t\r\n"); };
  std::string found;
  const auto first = at - std::min<std::size_t>(at, 200);
  for (auto depth = indent(at); depth > 0 && at-- > first; depth = std::min(depth, indent(at))) {
    if (indent(at) < depth) found += lines[at];
  }
  return found;
}

struct Hunk {
  std::string headings;
  std::string was;
  std::string is;
};

/// `diff` is git's, with no context.
inline std::string with_old_hunks(std::string_view was, std::string_view is, std::string_view diff,
                                  const std::function<bool(const Hunk&)>& goes_back) {
  const std::array sides{lines_of(was), lines_of(is)};
  std::string text;
  std::size_t done = 0;
  const auto join = [&](std::size_t side, std::size_t from, std::size_t to) {
    std::string lines;
    for (; from < to; ++from) lines += sides.at(side).at(from);
    return lines;
  };
  for (const auto& line : split(diff, '\n')) {
    if (!line.starts_with("@@ -")) continue;
    std::array<std::string, 2> hunk;
    std::string headings;
    for (const std::size_t side : {0, 1}) {  // "@@ -START,COUNT +START,COUNT @@"
      const auto numbers = split(split(line, ' ').at(side + 1).substr(1), ',');
      const auto count = numbers.size() > 1 ? std::stoul(numbers[1]) : 1;
      const auto start = std::stoul(numbers.at(0)) - (count > 0 ? 1 : 0);
      hunk.at(side) = join(side, start, start + count);
      if (count > 0) headings += headings_above(sides.at(side), start);
      if (side == 1) text += join(1, std::exchange(done, start + count), start);
    }
    text += hunk.at(goes_back({headings, hunk[0], hunk[1]}) ? 0 : 1);
  }
  return text + join(1, done, sides[1].size());
}

}  // namespace billhook::guard
