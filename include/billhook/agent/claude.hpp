#pragma once
#include <map>
#include <unistd.h>
#include <billhook/agent/engine.hpp>

namespace billhook::agent {

/// Claude Code. Each request's tokens are told as its stream ends; the result's totals then add what only they show,
/// which is what subagents used.
class Claude : public Dialect {
 public:
  using Dialect::Dialect;

  sys::Spawn launch() override {
    Strings own{"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"};
    const auto add = [&](const char* flag, const std::string& value) {
      if (!value.empty()) own.push_back(fmt::format("{}={}", flag, value));
    };
    if (std::ranges::none_of(request.args, [](const auto& arg) {
          return arg.starts_with("--permission-mode") || arg == "--dangerously-skip-permissions";
        })) {
      // It refuses to bypass permissions for root, who gets the tools that the work needs by name instead.
      const bool root = ::geteuid() == 0;
      add("--permission-mode", root ? "acceptEdits" : "bypassPermissions");
      add("--allowedTools", root ? "Bash,Read,Edit,Write,NotebookEdit,WebFetch,WebSearch" : "");
    }
    add("--model", request.model);
    add("--effort", request.effort);
    add("--resume", request.session);
    add("--max-budget-usd", request.usd > Money{} ? to_string(request.usd).substr(1) : "");
    return {.argv = command_line("claude", own), .env = {{"CLAUDECODE", std::nullopt}}};
  }

  bool understand(const Json& event) override {
    const auto type = text_of(event, "type");
    if (type == "system" && text_of(event, "subtype") == "init") {
      started = true;
      emit_start(text_of(event, "session_id"), text_of(event, "model"), text_of(event, "claude_code_version"));
    } else if (type == "stream_event") {
      follow_stream(event);
    } else if (type == "assistant" || type == "user") {
      follow_message(event);
    } else if (type == "rate_limit_event") {
      const auto& info = member(event, "rate_limit_info");
      if (text_of(info, "status") == "rejected" && number_of(info, "resetsAt") > 0)
        resets_ = Time(std::chrono::seconds(number_of(info, "resetsAt")));
    } else if (type == "result") {
      settle(member(event, "model_usage_since_last_result"));
      result = judge(event);
    } else {
      return type == "system" || type == "control_response";
    }
    return true;
  }

  void end(sys::Exit /*exit*/) override {
    while (!open_.empty()) tell(open_.begin()->first);
  }

 private:
  /// A request whose tokens are not yet told.
  struct Open {
    std::string model;
    budget::Tokens tokens;
    std::int64_t hour_writes = 0;
  };

  void note(const std::string& id, const std::string& model, const Json& usage) {
    if (told_ids_.contains(id) || model == "<synthetic>" || !usage.is_object()) return;
    auto& open = open_[id];
    if (!model.empty()) open.model = model;
    open.tokens += budget::tokens_from(usage, "input_tokens", "output_tokens", "cache_read_input_tokens",
                                       "cache_creation_input_tokens")
                       .beyond(open.tokens);
    open.hour_writes =
        std::max(open.hour_writes, number_of(member(usage, "cache_creation"), "ephemeral_1h_input_tokens"));
  }

  void tell(const std::string& id) {
    const auto node = open_.extract(id);
    if (!node) return;
    const auto& open = node.mapped();
    told_ids_.insert(node.key());
    told_[open.model] += open.tokens;
    emit_usage(open.model, open.tokens, {{"hour_writes", open.hour_writes}});
  }

  void follow_stream(const Json& event) {
    const auto& inner = member(event, "event");
    const auto& message = member(inner, "message");
    auto& id = streaming_[text_of(event, "parent_tool_use_id")];
    if (text_of(inner, "type") == "message_start")
      note(id = text_of(message, "id"), text_of(message, "model"), member(message, "usage"));
    if (text_of(inner, "type") != "message_delta") return;
    note(id, "", member(inner, "usage"));
    tell(id);
  }

  void follow_message(const Json& event) {
    const auto& message = member(event, "message");
    note(text_of(message, "id"), text_of(message, "model"), member(message, "usage"));
    error_ = text_of(event, "error", error_);
    for (const auto& block : member(message, "content")) {
      const auto type = text_of(block, "type");
      if (type == "text" && text_of(event, "type") == "assistant") emit_text("text", text_of(block, "text"));
      if (type == "tool_use") emit_tool(text_of(block, "name"), member(block, "input"));
      if (type == "tool_result") emit_text("output", text_of(block, "content"));
    }
  }

  /// Tells what `totals` have beyond what was told.
  void settle(const Json& totals) {
    if (!totals.is_object()) return;
    end({});
    for (const auto& [name, usage] : totals.items()) {
      const auto model = name.substr(0, name.find('['));
      const auto total =
          budget::tokens_from(usage, "inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens");
      const auto untold = total.beyond(told_[model]);
      told_[model] = told_[model].beyond(total);
      if (untold != budget::Tokens{}) emit_usage(model, untold, {{"several", true}});
    }
    if (totals.empty()) emit_usage("", {});
  }

  Result judge(const Json& event) const {
    Result judged{.summary = text_of(event, "result")};
    for (const auto& denial : member(event, "permission_denials")) {
      if (const auto tool = text_of(denial, "tool_name", "a tool"); !contains(judged.denied, tool))
        judged.denied.push_back(tool);
    }
    const auto subtype = text_of(event, "subtype");
    const bool refused = text_of(event, "stop_reason") == "refusal";
    if (member(event, "is_error") != true && subtype == "success" && !refused) {
      judged.verdict = Verdict::ok;
      return judged;
    }
    const auto& errors = member(event, "errors");
    judged.message =
        judged.summary.empty() ? (errors.empty() ? subtype : dump(errors)) : std::exchange(judged.summary, {});
    if (subtype == "error_max_budget_usd") {
      judged.verdict = Verdict::over_budget;
    } else if (error_ == "authentication_failed" || error_ == "billing_error") {
      judged.verdict = Verdict::auth;
    } else if (!refused) {
      judged.verdict = error_ == "rate_limit" || error_ == "server_error"
                           ? Verdict::rate_limited
                           : verdict_for_status(number_of(event, "api_error_status"));
      judged.retry_at = resets_;
    }
    return judged;
  }

  std::map<std::string, Open> open_;
  std::map<std::string, std::string> streaming_;  ///< The request that each agent or subagent is streaming.
  std::set<std::string> told_ids_;
  std::map<std::string, budget::Tokens> told_;  ///< By model, and not yet seen in a result's totals.
  std::string error_;
  std::optional<Time> resets_;
};

}  // namespace billhook::agent
