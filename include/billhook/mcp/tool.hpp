#pragma once
// A command's declaration as an MCP tool.
#include <billhook/core/id.hpp>
#include <billhook/sys/process.hpp>

namespace billhook::mcp {

class Tool {
 public:
  /// `declared` is what --describe prints. Inside a run, the options that an agent may not use are left out.
  Tool(Json declared, bool in_run) : declared_(std::move(declared)), in_run_(in_run) {
    const Strings never{"directory", "json", "help", "version", "describe", "follow", "watch", "edit"};
    const Strings not_in_run{"force",    "usd",    "check",    "attach",       "link",   "no-link",
                             "attempts", "before", "no-after", "share-cap",    "base",   "from",
                             "on",       "commit", "dot",      "conversation", "prefix", "entry"};
    const Strings grooming{"title", "body", "priority", "label", "no-label"};
    for (const auto& option : declared_.at("options")) {
      const auto key = text_of(option, "name");
      const bool refused_in_run = contains(not_in_run, key) || (name() == "ticket-set" && !contains(grooming, key));
      if (!contains(never, key) && (!in_run || !refused_in_run)) options_[key] = option;
    }
  }

  std::string name() const { return text_of(declared_, "name"); }

  Json listing() const {
    Json properties = Json::object();
    for (const auto& [key, option] : options_)
      properties[key] = schema(text_of(option, "type"), text_of(option, "help"));
    if (operand() == "title") properties["title"] = schema("text", "the ticket's title");
    if (operand() == "role") properties["role"] = schema("text", "one role, instead of all");
    if (operand() == "ids")
      properties["ids"] = schema("list", in_run_ ? "ticket ids; the default is your own" : "ticket ids");
    const auto effect = text_of(declared_, "effect");
    Json json{{"name", name()},
              {"description", declared_.at("summary")},
              {"inputSchema", {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}}},
              {"annotations", {{"readOnlyHint", effect == "reads"}, {"destructiveHint", effect == "destroys"}}}};
    if (name() == "ticket-add") json["inputSchema"]["required"] = Json::array({"title"});
    if (!in_run_) json["outputSchema"] = result_schema();  // In a run, every request would pay for it.
    return json;
  }

  /// Fails for arguments that do not fit the schema. Each value is one word with its option, and so stays a value.
  Strings command_line(const Json& arguments) const {
    Strings line{sys::bin_dir() / name()};
    Strings operands;
    for (const auto& [key, value] : arguments.items()) {
      const auto option = options_.find(key);
      if (option == options_.end() && (key.empty() || key != operand()))
        fail("{} has no argument '{}'; see its schema", name(), clip(key, 40));
      const auto type = option == options_.end() ? (key == "ids" ? "list" : "text") : text_of(option->second, "type");
      for (const auto& item : type == "list" && value.is_array() ? value : Json::array({value})) {
        if (item.is_null() || item == false) continue;
        const auto text = item.is_string() ? item.get<std::string>() : dump(item);
        if (item.is_structured() || item.is_boolean() != (type == "flag") || contains(text, '\0'))
          fail("'{}' has the wrong type; see the schema", key);
        if (option != options_.end()) {
          line.push_back(type == "flag" ? "--" + key : fmt::format("--{}={}", key, text));
        } else {
          operands.push_back(key != "ids" || text == "." ? text : parse_id(text).text);
        }
      }
    }
    if (operands.empty() && in_run_ && operand() == "ids") operands = {"."};
    const auto needs_none = [&](const std::string& word) {
      return word == "--next" || word == "--any" ||
             (name() == "gate-run" && (word == "--base" || word.starts_with("--commit=")));
    };
    if (operands.empty() && std::ranges::none_of(line, needs_none) &&
        (member(declared_, "stage") == true || name() == "ticket-show"))
      fail("{} needs a ticket; give it in 'ids'", name());
    if (!operands.empty() && operand() != "ids") line.emplace_back("--");
    line.insert(line.end(), operands.begin(), operands.end());
    return line;
  }

 private:
  std::string operand() const {
    const auto operands = text_of(declared_, "operands");
    if (operands.find("TITLE") != std::string::npos) return "title";
    if (operands == "[ROLE]") return "role";
    return operands.find("ID") != std::string::npos ? "ids" : "";
  }

  static Json schema(const std::string& type, const std::string& help) {
    const std::map<std::string, const char*> kinds{
        {"flag", "boolean"}, {"count", "integer"}, {"dollars", "number"}, {"list", "array"}};
    Json json{{"type", kinds.contains(type) ? kinds.at(type) : "string"}, {"description", help}};
    if (type == "list") json["items"] = {{"type", "string"}};
    return json;
  }

  static Json result_schema() {
    return parse_json(R"({"type": "object", "required": ["records", "status", "message", "truncated"], "properties": {
        "records": {"type": "array", "items": {"type": "object"}}, "status": {"type": "integer"},
        "text": {"type": "string"}, "message": {"type": "string"}, "truncated": {"type": "boolean"}}})");
  }

  Json declared_;
  bool in_run_;
  std::map<std::string, Json> options_;
};

}  // namespace billhook::mcp
