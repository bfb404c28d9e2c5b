#pragma once
// Joining what two sides have added at one place in a changelog. All here is a function of text.
#include <filesystem>
#include <optional>
#include <billhook/core/pattern.hpp>
#include <billhook/worktree/changelog_parts.hpp>

namespace billhook::worktree {

/// By its name, or by `patterns`, which can also take a name out with "!".
inline bool is_changelog(Strings patterns, const std::string& path) {
  const auto file = std::filesystem::path(lower(path)).filename();
  const auto& name = file.native();
  const auto stem = file.has_extension() ? name.substr(0, name.find_first_of(".-")) : name;
  const Strings markups{"",     ".md",  ".markdown", ".mdx", ".rst",     ".txt",  ".adoc", ".asciidoc",
                        ".org", ".pod", ".rdoc",     ".rd",  ".textile", ".texi", ".wiki"};
  if (contains(Strings{"changelog", "changes", "news", "history"}, stem) &&
      contains(markups, file.extension().native()))
    patterns.insert(patterns.begin(), "*");
  return path_matches(patterns, path);
}

namespace changelog {

/// Some entries, and the empty lines before and after them.
struct Block {
  Pieces before;
  Pieces entries;
  Pieces after;

  explicit Block(const Pieces& all) {
    const auto end = std::find_if_not(all.rbegin(), all.rend(), [](const Piece& one) { return one.is_blank(); }).base();
    const auto begin = std::find_if_not(all.begin(), end, [](const Piece& one) { return one.is_blank(); });
    before.assign(all.begin(), begin);
    entries.assign(begin, end);
    after.assign(end, all.end());
  }
};

/// With `spaced`, the empty lines around the entries are what parts one from the next.
inline Pieces joined_bodies(const Pieces& our_body, const Pieces& their_body, bool spaced) {
  Block ours(our_body);
  Block theirs(their_body);
  // What both begin with alike, such as "Unreleased", stands once. So does an item that both have.
  const auto differs = std::ranges::mismatch(ours.entries, theirs.entries).in2;
  theirs.entries.erase(theirs.entries.begin(), differs);
  std::erase_if(theirs.entries, [&](const Piece& piece) { return piece.is_item() && contains(ours.entries, piece); });
  auto added = Block(theirs.entries).entries;
  auto joined = ours.before.size() >= theirs.before.size() ? ours.before : theirs.before;
  if (!added.empty() && added.front().is_indented() && !ours.entries.empty() && !ours.entries.front().is_indented()) {
    joined.push_back(added.front());  // It goes on with the entry that was there.
    added.erase(added.begin());
  }
  joined.insert(joined.end(), ours.entries.begin(), ours.entries.end());
  const auto blank = std::ranges::find_if(their_body, &Piece::is_blank);
  if (!ours.entries.empty() && !added.empty() && blank != their_body.end() &&
      (spaced || !ours.entries.back().is_item() || !added.front().is_item()))
    joined.push_back(*blank);
  joined.insert(joined.end(), added.begin(), added.end());
  const auto& after = ours.after.size() >= theirs.after.size() ? ours.after : theirs.after;
  joined.insert(joined.end(), after.begin(), after.end());
  return joined;
}

/// False if each side has another heading for the text that follows.
inline bool join_into(Section& ours, const Section& theirs) {
  const auto has_blank = [](const Section& side) { return std::ranges::any_of(side.body, &Piece::is_blank); };
  const bool spaced = ours.heading.level == 0 && ours.below.empty() && theirs.below.empty() && has_blank(ours);
  ours.body = joined_bodies(ours.body, theirs.body, spaced);
  Strings last;  // The headings that must come last.
  for (const auto* side : {&std::as_const(ours), &theirs}) {
    if (!side->below.empty() && side->is_open()) last.push_back(side->below.back().heading.text);
  }
  if (last.size() > 1 && last.front() != last.back()) return false;
  for (const auto& section : theirs.below) {
    const auto same = std::ranges::find(ours.below, section.heading, &Section::heading);
    if (same == ours.below.end()) {
      ours.below.push_back(section);
    } else if (!join_into(*same, section)) {
      return false;
    }
  }
  // A lesser heading belongs to the section that was there, and so comes before a greater one.
  std::ranges::stable_sort(ours.below, {}, [&](const Section& one) {
    return std::pair(contains(last, one.heading.text), -static_cast<std::int64_t>(one.heading.level));
  });
  return true;
}

inline bool ends_blank(std::string_view text) {
  return text.ends_with("\n\n") || text.ends_with("\n\r\n") || text == "\n" || text == "\r\n";
}

/// `blank` goes before each heading that lacks one.
inline void write(const Section& section, std::string_view blank, std::string& text) {
  if (!text.empty() && !ends_blank(text)) text += blank;
  text += section.heading.text;
  for (const auto& piece : section.body) text += piece.text;
  for (const auto& inner : section.below) write(inner, blank, text);
}

/// One conflict of a merge.
struct Hunk {
  std::string ours;
  std::string base;
  std::string theirs;
};

/// If one side has only put entries around those of the base, and the other has only moved those within `its_file`.
inline std::optional<std::string> around_moved(const std::string& base, const std::string& adds,
                                               const std::string& moves, std::string_view its_file) {
  const auto at = ("\n" + adds).find("\n" + base);
  const auto is_kept = [&](const Piece& piece) {
    return piece.is_item() && its_file.find(piece.text) != std::string::npos;
  };
  if (at == std::string::npos || !std::ranges::all_of(pieces_of(base), is_kept)) return std::nullopt;
  const auto after = adds.substr(at + base.size());
  if (after.starts_with(' ') || after.starts_with('\t')) return std::nullopt;  // It has added to the last of them.
  return adds.substr(0, at) + moves + after;
}

}  // namespace changelog

/// Both additions, with every entry whole, once, and under the heading that it had. Nothing if no order gives that.
inline std::optional<std::string> join_additions(std::string_view ours, std::string_view theirs) {
  auto whole = changelog::sections_of(ours);
  if (!changelog::join_into(whole, changelog::sections_of(theirs))) return std::nullopt;
  const auto pieces = changelog::pieces_of(std::string(ours).append(theirs));
  const auto spacer = std::ranges::find_if(pieces, &changelog::Piece::is_blank);
  const auto blank = spacer == pieces.end() ? "" : spacer->text;
  std::string text;
  changelog::write(whole, blank, text);
  if (!changelog::ends_blank(text) && (changelog::ends_blank(ours) || changelog::ends_blank(theirs))) text += blank;
  return text;
}

/// Longer than the underline of any heading.
constexpr std::size_t marker_size = 301;

/// `marked` is what `git merge-file --diff3` prints for the two files, with markers of that size. Nothing unless both
/// sides only add, in each of its conflicts.
inline std::optional<std::string> resolve_additions(std::string_view marked, std::string_view our_file,
                                                    std::string_view their_file) {
  std::string resolved;
  changelog::Hunk hunk;
  auto* into = &resolved;
  for (const auto line : lines_of(marked)) {
    const char marker = line.size() > marker_size && line.find_first_not_of(line[0]) == marker_size ? line[0] : ' ';
    if (marker == '<' || marker == '|' || marker == '=') {
      into = marker == '<' ? &hunk.ours : marker == '|' ? &hunk.base : &hunk.theirs;
    } else if (marker == '>') {
      const auto [ours, base, theirs] = std::exchange(hunk, {});
      auto joined = base.empty() ? join_additions(ours, theirs) : changelog::around_moved(base, theirs, ours, our_file);
      if (!joined && !base.empty()) joined = changelog::around_moved(base, ours, theirs, their_file);
      if (!joined) return std::nullopt;
      into = &(resolved += *joined);
    } else {
      *into += line;
    }
  }
  return into == &resolved ? std::optional(resolved) : std::nullopt;
}

}  // namespace billhook::worktree
