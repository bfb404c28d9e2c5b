#pragma once
// The secrets in this process's environment.
#include <billhook/core/text.hpp>

namespace billhook::sys {

/// Adds to the variables that are withheld, and to those that programs get but whose values are masked all the same.
void declare_secrets(const Strings& withhold, const Strings& mask);

/// Masks a secret that is in no variable.
void declare_secret_value(const std::string& value);

/// The variables that only a trusted `Spawn` gets.
const Strings& withheld();

/// Whether any of them is set.
bool has_withheld();

/// The values that are masked. One under eight bytes is too likely to be ordinary text.
const Strings& secret_values();

std::string masked(std::string text);

}  // namespace billhook::sys
