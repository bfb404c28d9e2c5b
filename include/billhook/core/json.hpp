#pragma once
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <billhook/core/error.hpp>

extern template class nlohmann::basic_json<>;

namespace billhook {

using Json = nlohmann::json;

/// A discarded value (`is_discarded`) when `text` is not JSON.
Json parse_json(std::string_view text);

/// An array of the objects that are lines of `text`.
Json records_in(std::string_view text);

/// One line of JSON, without its newline. A record's keys come in the order of the stages that add them, numbers in
/// their shortest form, and broken UTF-8 as U+FFFD.
std::string dump(const Json& value);

/// The member `key`, or null when there is none or `object` is no object. Calls chain without checks.
const Json& member(const Json& object, std::string_view key);

/// The member `key` if it is a string, else `fallback`.
std::string text_of(const Json& object, std::string_view key, std::string_view fallback = {});

/// The member `key` if it is a whole number, else 0.
std::int64_t number_of(const Json& object, std::string_view key);

/// `value`, or null for the empty string.
inline Json or_null(const std::string& value) { return value.empty() ? Json() : Json(value); }

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace billhook
