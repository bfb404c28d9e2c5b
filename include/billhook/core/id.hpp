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
using MachineId = Name<struct MachineTag>;  ///< One clone on one host, as "HOST:PATH" or "HOST:PATH#TAG".

inline std::string host_of(const MachineId& machine) { return machine.text.substr(0, machine.text.find(':')); }

constexpr std::size_t max_id_length = 100;

/// Whether `text` can be a part of a ref, a file name and a command line as it stands.
bool is_safe_name(std::string_view text);

TicketId parse_id(std::string_view text);

/// An id as a record gives it: a string or a whole number.
TicketId id_from(const Json& value);

}  // namespace billhook

template <class Tag>
struct fmt::formatter<billhook::Name<Tag>> : billhook::SpelledFormatter {};
