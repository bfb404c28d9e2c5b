#pragma once
// Every target, under the name of its folder in seeds/.
#include "documents.hpp"
#include "protocols.hpp"
#include "values.hpp"

namespace billhook::fuzz {

inline const std::map<std::string, void (*)(std::string_view)> targets{{"records", records},
                                                                       {"times", times},
                                                                       {"money", money},
                                                                       {"text", text},
                                                                       {"defusing", defusing},
                                                                       {"imports", imports},
                                                                       {"diffs", diffs},
                                                                       {"reports", reports},
                                                                       {"mcp", mcp_messages},
                                                                       {"claude", engine<agent::Claude>},
                                                                       {"codex", engine<agent::Codex>},
                                                                       {"gemini", engine<agent::Gemini>},
                                                                       {"opencode", engine<agent::Opencode>},
                                                                       {"acp", engine<agent::Acp>}};

}  // namespace billhook::fuzz
