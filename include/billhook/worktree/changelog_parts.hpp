#pragma once
// Reading a stretch of a changelog as headings and entries, in Markdown, reStructuredText, AsciiDoc or GNU's outline.
#include <span>
#include <billhook/core/text.hpp>

namespace billhook::worktree::changelog {

/// An entry with all its lines, a heading, or an empty line.
struct Piece {
  enum class Kind : std::uint8_t { blank, heading, item, paragraph };
  Kind kind = Kind::blank;
  std::string text;
  std::size_t level = 0;  ///< Of a heading, from 1.

  bool operator==(const Piece&) const = default;
  bool is_blank() const { return kind == Kind::blank; }
  bool is_item() const { return kind == Kind::item; }
  bool is_indented() const { return text.starts_with(' ') || text.starts_with('\t'); }
};

using Pieces = std::vector<Piece>;

/// What the line would be if it began something new.
inline Piece piece_from(std::string_view line) {
  using Kind = Piece::Kind;
  const auto word = line.substr(0, line.find(' '));
  if (trim(line).empty()) return {Kind::blank, std::string(line)};
  if (word == "-" || word == "*" || word == "+") return {Kind::item, std::string(line)};
  const bool heads = !word.empty() && word.find_first_not_of("#=*") == std::string::npos;
  return {heads ? Kind::heading : Kind::paragraph, std::string(line), heads ? word.size() : 0};
}

/// The level of the heading that the line underlines; 0 if it is no underline.
inline std::size_t underlined_level(std::string_view line) {
  const auto text = trim(line);
  return text.size() >= 3 && text.find_first_not_of(line[0]) == std::string::npos
             ? std::string_view("#*=-~^").find(line[0]) + 1
             : 0;
}

/// A line belongs to the entry above it if it is indented or fenced, or if it follows at once and starts nothing new.
inline Pieces pieces_of(std::string_view text) {
  using Kind = Piece::Kind;
  Pieces pieces;
  bool in_fence = false;
  for (const auto line : lines_of(text)) {
    auto piece = piece_from(line);
    const auto last = std::find_if(pieces.rbegin(), pieces.rend(), [](const Piece& one) { return !one.is_blank(); });
    const bool is_fence = trim(line).starts_with("```");
    const bool is_fenced = std::exchange(in_fence, in_fence != is_fence) || is_fence;
    const bool goes_on = piece.is_indented() || (last == pieces.rbegin() && piece.kind == Kind::paragraph);
    if (last == pieces.rend() || last->kind == Kind::heading || (!is_fenced && (piece.is_blank() || !goes_on))) {
      pieces.push_back(std::move(piece));
      continue;
    }
    if (last->kind == Kind::paragraph && !is_fenced) {
      last->level = underlined_level(line);
      if (last->level > 0) last->kind = Kind::heading;
    }
    for (auto blank = last.base(); blank != pieces.end(); ++blank) last->text += blank->text;
    last->text += line;
    pieces.erase(last.base(), pieces.end());
  }
  return pieces;
}

struct Section {
  Piece heading;  ///< Of the whole stretch, it is empty.
  Pieces body;
  std::vector<Section> below;

  /// Whether it ends in a heading, which is then one for the text that follows, as a release's is.
  bool is_open() const {
    return below.empty() ? heading.level > 0 && std::ranges::all_of(body, &Piece::is_blank) : below.back().is_open();
  }
};

inline Section sections_of(std::string_view text) {
  Section whole;
  for (auto& piece : pieces_of(text)) {
    auto* at = &whole;
    while (!at->below.empty() && (piece.level == 0 || at->below.back().heading.level < piece.level))
      at = &at->below.back();
    piece.level == 0 ? at->body.push_back(std::move(piece)) : at->below.push_back({std::move(piece)});
  }
  return whole;
}

}  // namespace billhook::worktree::changelog
