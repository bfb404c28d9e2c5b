#pragma once
#include <compare>
#include <billhook/core/json.hpp>
#include <billhook/core/text.hpp>

namespace billhook {

/// A string that means one thing, and cannot be passed as another.
template <class Tag>
struct Name {
  std::string text;

  bool empty() const { return text.empty(); }
  auto operator<=>(const Name&) const = default;
  friend std::string to_string(const Name& name) { return name.text; }
  friend void to_json(Json& json, const Name& name) { json = name.text; }
};

using TicketId = Name<struct TicketTag>;
using Token = Name<struct TokenTag>;  ///< Proof of holding a claim.
using Sha = Name<struct ShaTag>;      ///< A git object.
using RunId = Name<struct RunTag>;
using MachineId = Name<struct MachineTag>;  ///< One clone on one host, as "HOST:PATH".

inline std::string host_of(const MachineId& machine) { return machine.text.substr(0, machine.text.find(':')); }

constexpr std::size_t max_id_length = 100;

/// Whether `text` can be a part of a ref, a file name and a command line as it stands.
inline bool is_safe_name(std::string_view text) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-'; };
  return !text.empty() && text.size() <= max_id_length && std::ranges::all_of(text, allowed) &&
         !text.starts_with('.') && !text.starts_with('-') && !text.ends_with('.') && !text.ends_with(".lock") &&
         text.find("..") == std::string_view::npos;
}

inline TicketId parse_id(std::string_view text) {
  if (!is_safe_name(text)) {
    fail("'{}' is not a ticket id; use up to {} of A-Za-z0-9._-, starting with neither . nor -", clip(text, 40),
         max_id_length);
  }
  return {std::string(text)};
}

/// An id as a record gives it: a string or a whole number.
inline TicketId id_from(const Json& value) {
  if (value.is_null()) fail("the record has no id; give one such as {{\"id\":\"7\"}}");
  if (!value.is_string() && !value.is_number_integer())
    fail("an id is a string or a whole number, not {}", clip(dump(value), 40));
  return parse_id(value.is_string() ? value.get<std::string>() : dump(value));
}

}  // namespace billhook

template <class Tag>
struct fmt::formatter<billhook::Name<Tag>> : billhook::SpelledFormatter {};
