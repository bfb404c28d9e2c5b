#pragma once
#include <billhook/core/json.hpp>

namespace billhook::budget {

/// The tokens of one or more model requests. The four kinds do not overlap.
struct Tokens {
  std::int64_t input = 0;
  std::int64_t output = 0;  ///< Reasoning included.
  std::int64_t cache_read = 0;
  std::int64_t cache_write = 0;

  bool operator==(const Tokens&) const = default;
  std::int64_t prompt() const { return input + cache_read + cache_write; }

  Tokens& operator+=(const Tokens& other) {
    return *this = {input + other.input, output + other.output, cache_read + other.cache_read,
                    cache_write + other.cache_write};
  }

  /// What this has over `other`, kind by kind.
  Tokens beyond(const Tokens& other) const {
    const auto more = [&](std::int64_t Tokens::* kind) { return std::max<std::int64_t>(this->*kind - other.*kind, 0); };
    return {more(&Tokens::input), more(&Tokens::output), more(&Tokens::cache_read), more(&Tokens::cache_write)};
  }
};

/// Reads the counts from the members of `json` that have these names. None is ever negative.
inline Tokens tokens_from(const Json& json, const char* input = "input", const char* output = "output",
                          const char* cache_read = "cache_read", const char* cache_write = "cache_write") {
  const auto count = [&](const char* key) {
    return std::clamp<std::int64_t>(number_of(json, key), 0, 1'000'000'000'000);
  };
  return {count(input), count(output), count(cache_read), count(cache_write)};
}

inline void to_json(Json& json, const Tokens& tokens) {
  json = {{"input", tokens.input},
          {"output", tokens.output},
          {"cache_read", tokens.cache_read},
          {"cache_write", tokens.cache_write}};
}

}  // namespace billhook::budget
