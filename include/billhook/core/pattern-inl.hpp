#pragma once
#include <billhook/core/pattern.hpp>

namespace billhook {

bool path_matches(const std::string& pattern, const std::string& path) {
  if (trim(pattern).empty()) return false;
  auto parts = split(pattern, '/');
  std::erase(parts, ".");
  if (parts.size() == 1 && !pattern.starts_with('/') && !pattern.starts_with("./")) parts.insert(parts.begin(), "**");
  const auto names = split(path, '/');
  std::vector<bool> reached(names.size() + 1);  // How many names the parts so far can take up.
  reached[0] = true;
  for (const auto& part : parts) {
    std::vector<bool> next(names.size() + 1);
    for (std::size_t i = 0; i <= names.size(); ++i) {
      next[i] = part == "**" ? reached[i] || (i > 0 && next[i - 1])
                             : i > 0 && reached[i - 1] && ::fnmatch(part.c_str(), names[i - 1].c_str(), 0) == 0;
    }
    reached = std::move(next);
  }
  return contains(reached, true);
}

bool path_matches(const Strings& patterns, const std::string& path) {
  const auto last = std::find_if(patterns.rbegin(), patterns.rend(), [&](const std::string& pattern) {
    return path_matches(pattern.substr(pattern.starts_with('!') ? 1 : 0), path);
  });
  return last != patterns.rend() && !last->starts_with('!');
}

}  // namespace billhook
