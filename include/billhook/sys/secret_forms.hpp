#pragma once
// Knowing a key or a token by its form.
#include <bitset>
#include <climits>
#include <set>
#include <billhook/sys/secrets.hpp>

namespace billhook::sys {

inline bool in_token(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; }

/// What kind of secret the line seems to have; empty for none. It never returns any of the line.
inline std::string_view secret_in(std::string_view line) {
  struct Form {
    std::string_view start;
    std::size_t length;  ///< Of what follows, at least.
    std::string_view kind;
  };
  constexpr auto forms = std::to_array<Form>({{"AKIA", 16, "an AWS key"},
                                              {"ASIA", 16, "an AWS key"},
                                              {"ghp_", 36, "a GitHub token"},
                                              {"gho_", 36, "a GitHub token"},
                                              {"ghu_", 36, "a GitHub token"},
                                              {"ghs_", 36, "a GitHub token"},
                                              {"ghr_", 36, "a GitHub token"},
                                              {"github_pat_", 50, "a GitHub token"},
                                              {"glpat-", 20, "a GitLab token"},
                                              {"xoxb-", 24, "a Slack token"},
                                              {"xoxp-", 24, "a Slack token"},
                                              {"sk-ant-", 32, "an Anthropic key"},
                                              {"sk-proj-", 32, "an OpenAI key"},
                                              {"sk_live_", 20, "a Stripe key"},
                                              {"AIza", 35, "a Google key"},
                                              {"npm_", 36, "an npm token"},
                                              {"lin_api_", 32, "a Linear key"}});
  constexpr auto first_two = [](std::string_view text) {
    return (static_cast<unsigned char>(text[0]) * 256U) + static_cast<unsigned char>(text[1]);
  };
  static const auto can_start = [&] {
    std::bitset<65536> pairs;
    for (const auto& form : forms) pairs.set(first_two(form.start));
    return pairs;
  }();
  // A placeholder repeats itself or says what it is, and a name is words, with no digit or no capital.
  const auto is_random = [&](std::string_view tail, std::string_view start) {
    const auto any = [&](int (*kind)(int)) {
      return std::ranges::any_of(tail, [&](unsigned char c) { return kind(c) != 0; });
    };
    const bool aws = start == "AKIA" || start == "ASIA";
    return std::ranges::all_of(tail, in_token) &&
           (aws ? !any(std::islower) && !contains(tail, '_')
                : any(std::isupper) || (any(std::isdigit) && !contains(tail, '_'))) &&
           std::set(tail.begin(), tail.end()).size() > 6 && tail.find("EXAMPLE") == std::string_view::npos;
  };
  for (std::size_t at = 0; at + 20 <= line.size(); ++at) {
    if (!can_start[first_two({&line[at], 2})] ||
        (at > 0 && std::isalnum(static_cast<unsigned char>(line[at - 1])) != 0))
      continue;
    for (const auto& [start, length, kind] : forms) {
      if (line.substr(at).starts_with(start) && at + start.size() + length <= line.size() &&
          is_random(line.substr(at + start.size(), length), start))
        return kind;
    }
  }
  // Code that handles keys has the heading in quotes by itself; a key has its data next, on this line or below.
  for (const std::string_view heading : {"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"}) {
    const auto at = line.find(heading);
    if (at == std::string_view::npos || line.substr(0, at).find("-----BEGIN") == std::string_view::npos) continue;
    if (const auto rest = trim(line.substr(at + heading.size()));
        rest.empty() || (rest.starts_with("\\n") && rest.size() > 30))
      return "a private key";
  }
  return std::ranges::any_of(secret_values(),
                             [&](const auto& value) { return line.find(value) != std::string_view::npos; })
             ? "a secret from the environment"
             : "";
}

inline std::string without_tokens(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view word(text.begin(), std::max(std::ranges::find_if_not(text, in_token), text.begin() + 1));
    out += secret_in(word).empty() ? word : "[masked]";
    text.remove_prefix(word.size());
  }
  return out;
}

/// For text that others will read: `masked`, and so is each word that has the form of a token, and a private key.
inline std::string without_secrets(const std::string& given) {
  const auto text = masked(given);
  std::string out;
  bool in_key = false;
  for (const auto line : lines_of(text)) {
    const auto rest = secret_in(line).empty() ? std::string(line) : without_tokens(line);
    in_key = in_key || secret_in(rest) == "a private key";
    out += in_key ? "[masked]\n" : rest;
    in_key = in_key && line.find("-----END") == std::string_view::npos;
  }
  return out;
}

}  // namespace billhook::sys
