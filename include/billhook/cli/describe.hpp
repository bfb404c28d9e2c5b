#pragma once
// A declaration as text for people and as JSON for programs.
#include <billhook/cli/command.hpp>
#include <billhook/ticket/admit.hpp>
#include <billhook/ticket/pause.hpp>
#include <billhook/ticket/tickets.hpp>

namespace billhook {

inline std::string operands_of(const Command& command) {
  return std::string(command.operands.empty() && command.needs != Needs::nothing ? "[ID...]" : command.operands);
}

inline std::string usage_of(const Command& command) {
  return std::string(trim(fmt::format("{} [OPTION...] {}", command.name, operands_of(command))));
}

inline std::string help_of(const Command& command) {
  const auto options = all_options(command);
  Strings flags;
  std::size_t width = 0;
  for (const auto& option : options) {
    flags.push_back(fmt::format("{} --{} {}", option.letter != 0 ? fmt::format("-{},", option.letter) : "   ",
                                option.name, option.argument));
    width = std::max(width, flags.back().size());
  }
  auto text = fmt::format("usage: {}\n\n{}\n\noptions:\n", usage_of(command), command.summary);
  for (std::size_t i = 0; i < options.size(); ++i)
    text += fmt::format("  {:{}}  {}\n", flags[i], width, options[i].help);
  return text + fmt::format("\nexamples:\n  {}\n\nSee {}(1).\n", fmt::join(command.examples, "\n  "), command.name);
}

inline Json description_of(const Command& command) {
  constexpr std::array<std::string_view, std::variant_size_v<Option::Target>> types{
      "flag", "text", "list", "text", "count", "dollars", "duration"};
  Json json{{"name", command.name},
            {"version", BILLHOOK_VERSION},
            {"summary", command.summary},
            {"usage", usage_of(command)},
            {"operands", operands_of(command)},
            {"stage", command.needs != Needs::nothing},
            {"in_run", command.in_run},
            {"effect", std::array{"reads", "writes", "destroys"}.at(static_cast<std::size_t>(command.effect))},
            {"wraps", command.wraps},
            {"adds", nullptr},
            {"halts", Json::array()},
            {"examples", command.examples}};
  for (const auto& option : all_options(command)) {
    json["options"].push_back({{"name", option.name},
                               {"short", option.letter != 0 ? Json(std::string(1, option.letter)) : Json()},
                               {"argument", or_null(std::string(option.argument))},
                               {"type", types.at(option.target.index())},
                               {"help", option.help}});
  }
  if (!command.adds.key.empty()) json["adds"] = {{"key", command.adds.key}, {"meaning", command.adds.meaning}};
  for (const auto& halt : command.halts)
    json["halts"].push_back({{"code", halt.code}, {"kind", to_string(halt.kind)}, {"meaning", halt.meaning}});
  return json;
}

}  // namespace billhook
