#pragma once
#include <filesystem>
#include <fmt/format.h>
#include <stdexcept>
#include <string>

namespace billhook {

/// Exit statuses, as grep has them.
constexpr int exit_ok = 0;
constexpr int exit_halted = 1;
constexpr int exit_trouble = 2;

/// A fault of usage, configuration, input or disk. Its text is one line: the cause, then the way out.
struct Trouble : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Trouble(fmt::format(format, std::forward<Args>(args)...));
}

/// The base of a formatter for a type that `to_string` spells.
struct SpelledFormatter : fmt::formatter<fmt::string_view> {
  auto format(const auto& value, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(to_string(value), context);
  }
};

}  // namespace billhook

template <>
struct fmt::formatter<std::filesystem::path> : fmt::formatter<fmt::string_view> {
  auto format(const std::filesystem::path& path, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(path.native(), context);
  }
};
