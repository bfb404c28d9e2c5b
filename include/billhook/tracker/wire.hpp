#pragma once
// JSON for any struct that lists its members once: `void members(auto& each) { each("id", id); }`.
#include <optional>
#include <string>
#include <type_traits>
#include <vector>
#include <billhook/core/error.hpp>
#include <billhook/core/json.hpp>
#include <billhook/core/text.hpp>
#include <billhook/core/time.hpp>

namespace billhook::tracker {

namespace detail {

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;
template <class T>
constexpr bool is_vector = false;
template <class T>
constexpr bool is_vector<std::vector<T>> = true;

}  // namespace detail

/// An enumeration travels as the word that `names_of` gives it.
template <class T>
Json to_wire(const T& value) {
  if constexpr (detail::is_optional<T>) {
    return value ? to_wire(*value) : Json();
  } else if constexpr (detail::is_vector<T>) {
    auto json = Json::array();
    for (const auto& item : value) json.push_back(to_wire(item));
    return json;
  } else if constexpr (std::is_enum_v<T>) {
    return names_of(value).at(static_cast<std::size_t>(value));
  } else if constexpr (std::is_aggregate_v<T>) {
    auto json = Json::object();
    const auto each = [&](const char* key, const auto& field) { json[key] = to_wire(field); };
    const_cast<T&>(value).members(each);
    return json;
  } else {
    return value;
  }
}

/// A member that is null or absent keeps its default, and a whole number will do for a string. Any other wrong type
/// is Trouble, which names `key`.
template <class T>
T from_wire(const Json& json, std::string_view key = "the value") {
  const auto expect = [&](bool right, std::string_view type) {
    if (!right) fail("{} must be {}, not {}", key, type, clip(dump(json), 40));
  };
  T value{};
  if (json.is_null()) return value;
  if constexpr (detail::is_optional<T>) {
    value = from_wire<typename T::value_type>(json, key);
  } else if constexpr (detail::is_vector<T>) {
    expect(json.is_array(), "a list");
    value.reserve(json.size());
    for (const auto& item : json) value.push_back(from_wire<typename T::value_type>(item, key));
  } else if constexpr (std::is_enum_v<T>) {
    value = parse_name<T>(from_wire<std::string>(json, key), names_of(value), fmt::format("a known {}", key));
  } else if constexpr (std::is_aggregate_v<T>) {
    expect(json.is_object(), "an object");
    const auto each = [&]<class Field>(const char* name, Field& field) {
      if (const auto& given = member(json, name); !given.is_null()) field = from_wire<Field>(given, name);
    };
    value.members(each);
  } else if constexpr (std::is_same_v<T, Time>) {
    value = parse_time(from_wire<std::string>(json, key));
  } else if constexpr (std::is_same_v<T, std::string>) {
    expect(json.is_string() || json.is_number_integer(), "a string");
    value = json.is_string() ? json.get<std::string>() : dump(json);
  } else if constexpr (std::is_same_v<T, bool>) {
    expect(json.is_boolean(), "true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_integral_v<T>) {
    expect(json.is_number_integer(), "a whole number");
    value = json.get<T>();
  } else {
    value = json;
  }
  return value;
}

}  // namespace billhook::tracker
