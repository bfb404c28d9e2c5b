#pragma once
// What the fuzz targets share. A target takes any bytes, and throws or crashes only if it has found a fault.
#include <unistd.h>
#include <billhook/core/json.hpp>
#include <billhook/core/text.hpp>
#include <billhook/sys/file.hpp>

namespace billhook::fuzz {

inline void require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error(fmt::format("it does not hold that {}", property));
}

/// What `read` returns, or nothing if it refuses. Only `Trouble` is a refusal: it alone is written for people.
template <class Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Trouble&) {
    return std::nullopt;
  }
}

/// The lines that `work` writes to stdout, each of which must be a JSON object.
inline std::vector<Json> objects_printed(const std::function<void()>& work) {
  const auto file = sys::memory_file();
  const sys::Fd real(::dup(STDOUT_FILENO));
  const auto restore = [](const sys::Fd* fd) { ::dup2(fd->get(), STDOUT_FILENO); };
  const std::unique_ptr<const sys::Fd, decltype(restore)> restorer(&real, restore);
  ::dup2(file.get(), STDOUT_FILENO);
  work();
  std::vector<Json> objects;
  for (const auto& line : split(sys::read_from_start(file.get()), '\n')) {
    objects.push_back(parse_json(line));
    require(objects.back().is_object(), "each line of output is a JSON object");
  }
  return objects;
}

inline fs::path path_of(const sys::Fd& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

}  // namespace billhook::fuzz
