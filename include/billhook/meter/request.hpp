#pragma once
// What a request to a provider is, and the most that it can use. All here is a function of its text.
#include <billhook/core/reader.hpp>
#include <billhook/meter/messages.hpp>

namespace billhook::meter {

constexpr std::size_t max_body_bytes = std::size_t{64} << 20U;

enum class Endpoint : std::uint8_t { unknown, free, messages, responses, chat, generate, search };

struct Target {
  Endpoint endpoint = Endpoint::unknown;
  std::string model;  ///< Google has it in the path.
};

/// `path` is below the lane's, without its query.
inline Target target_of(Api api, std::string_view method, std::string_view path) {
  for (const std::string_view version : {"/v1/", "/v1beta/", "/v1alpha/"}) {
    if (path.starts_with(version)) path.remove_prefix(version.size() - 1);
  }
  const auto is_name = [](std::string_view name) {
    return !name.empty() && name.front() != '.' && std::ranges::all_of(name, [](unsigned char c) {
      return std::isalnum(c) != 0 || contains(std::string_view("._-"), c);
    });
  };
  constexpr std::string_view models = "/models/";
  const auto model = path.starts_with(models) ? path.substr(models.size(), path.find(':') - models.size()) : "";
  const auto verb = is_name(model) ? path.substr(models.size() + model.size()) : "?";
  if (method == "GET") return {path == "/models" || verb.empty() ? Endpoint::free : Endpoint::unknown};
  if (method != "POST") return {};
  if (api == Api::google) {
    if (verb == ":generateContent" || verb == ":streamGenerateContent") return {Endpoint::generate, std::string(model)};
    return {verb == ":countTokens" ? Endpoint::free : Endpoint::unknown};
  }
  if (api == Api::anthropic)
    return {path == "/messages"                ? Endpoint::messages
            : path == "/messages/count_tokens" ? Endpoint::free
                                               : Endpoint::unknown};
  if (path == "/responses") return {Endpoint::responses};
  if (path == "/chat/completions") return {Endpoint::chat};
  if (path == "/alpha/search") return {Endpoint::search};
  return {path == "/responses/input_tokens" ? Endpoint::free : Endpoint::unknown};
}

/// One request that costs money. It fails for what has no bound.
class Request {
 public:
  /// `body` must outlive it.
  Request(Api api, const Target& target, std::string_view body) : endpoint_(target.endpoint), body_(body) {
    const auto json = parse_json(body);
    if (!json.is_object()) fail("its body is no JSON object");
    for (const char* key : {"service_tier", "speed"}) {
      if (const auto tier = text_of(json, key);
          !contains(Strings{"", "auto", "default", "flex", "standard", "standard_only"}, tier))
        fail("its {} '{}' has no known price", key, clip(tier, 40));
    }
    if (!member(json, "mcp_servers").empty()) fail("the provider calls its MCP servers, and does not bound that");
    if (member(json, "background") == true) fail("it runs in the background, where its usage cannot be seen");
    for (const char* key : {"previous_response_id", "conversation", "prompt", "cachedContent", "cached_content"}) {
      if (!member(json, key).is_null()) unseen_ = key;
    }
    for (const auto& part : json) look_at(part, 2);
    for (const auto& tool : member(json, "tools")) look_at_tool(tool);
    if (json.contains("web_search_options")) ask_.searches += usual_searches;

    ask_.api = api;
    ask_.model = target.model.empty() ? text_of(json, "model") : target.model;
    text_bytes_ = std::max<std::int64_t>(std::ssize(body) - media_bytes_, 0);
    ask_.input = text_bytes_ + added_tokens + (images_ * image_tokens) + (ask_.searches * search_tokens);
    ask_.counted = endpoint_ == Endpoint::chat || endpoint_ == Endpoint::search;
    read_limits(json);
  }

  const Ask& ask() const { return ask_; }

  /// What it has that takes tokens beyond its bytes, so that only the provider can bound it; empty if nothing.
  const std::string& unseen() const { return unseen_; }

  /// The path and body of the provider's free call that counts its input, given its own path.
  std::pair<std::string, std::string> counting_call(const std::string& path) const {
    auto json = Ordered::parse(body_);
    if (endpoint_ == Endpoint::generate) {
      json["model"] = "models/" + ask_.model;
      return {path.substr(0, path.rfind(':')) + ":countTokens", Ordered{{"generateContentRequest", json}}.dump()};
    }
    auto counted = Ordered::object();
    for (const char* key : {"model", "messages", "system", "tools", "tool_choice", "thinking", "input", "instructions",
                            "reasoning", "text", "conversation", "previous_response_id"}) {
      if (json.contains(key)) counted[key] = std::move(json[key]);
    }
    return {path + (endpoint_ == Endpoint::messages ? "/count_tokens" : "/input_tokens"), counted.dump()};
  }

  /// Takes the reply to that call, which may be an error. The count is an estimate, and may be a gateway's.
  void take_count(const Json& reply) {
    ask_.counted = true;
    const auto read = budget::tokens_from(reply, "input_tokens", "totalTokens");
    const auto count = std::max(read.input, read.output);
    if (count == 0) return;
    const auto bound = std::max(count + (count / 50) + 256, text_bytes_ / 4) + (ask_.searches * search_tokens);
    ask_.input = unseen_.empty() ? std::min(ask_.input, bound) : bound;
    unseen_.clear();
  }

  /// The body to send, if that is not its own: with the limit `output`, and asking for its usage.
  std::optional<std::string> changed(std::int64_t output) const {
    if (output >= ask_.output && !hides_usage_) return std::nullopt;
    auto json = Ordered::parse(body_);  // The order of a tool's parameters is part of the prompt.
    const auto object = [&](const std::string& key) -> Ordered& {
      return json[key].is_object() ? json[key] : json[key] = Ordered::object();
    };
    if (hides_usage_) object("stream_options")["include_usage"] = true;
    if (output >= ask_.output) return json.dump();
    (endpoint_ == Endpoint::generate ? object(settings_key_) : json)[limit_key_] = output;
    if (thinking_ >= output) json["thinking"]["budget_tokens"] = output - 1;
    return json.dump();
  }

 private:
  using Ordered = nlohmann::ordered_json;

  static constexpr std::int64_t added_tokens = 1'000;  ///< A provider's own instructions for tools.
  static constexpr std::int64_t image_tokens = 8'000;
  static constexpr std::int64_t search_tokens = 10'000;  ///< An allowance: no provider bounds a search's results.
  static constexpr std::int64_t usual_searches = 2;
  static constexpr std::int64_t least_chat_limit = 16'384;  ///< That API refuses a limit above the model's own.

  void read_limits(const Json& json) {
    const bool is_google = endpoint_ == Endpoint::generate;
    if (json.contains("generation_config")) settings_key_ = "generation_config";
    const auto& settings = is_google ? member(json, settings_key_) : json;
    const auto keys = is_google                          ? Strings{"maxOutputTokens", "max_output_tokens"}
                      : endpoint_ == Endpoint::chat      ? Strings{"max_completion_tokens", "max_tokens"}
                      : endpoint_ == Endpoint::responses ? Strings{"max_output_tokens"}
                                                         : Strings{"max_tokens"};
    const auto count = [&](const std::string& key) {
      return std::clamp<std::int64_t>(number_of(settings, key), 0, 10'000'000);
    };
    const auto given = std::ranges::find_if(keys, [&](const auto& key) { return count(key) > 0; });
    const bool has_limit = given != keys.end();
    if (endpoint_ == Endpoint::chat && !has_limit) ask_.most_if_lowered = least_chat_limit;
    limit_key_ = has_limit ? *given : keys.front();
    ask_.output = endpoint_ == Endpoint::search ? 0 : has_limit ? count(limit_key_) : is_google ? 65'536 : 128'000;
    ask_.searches += endpoint_ == Endpoint::search ? 1 : 0;
    ask_.copies = std::max<std::int64_t>({1, count("n"), count("candidateCount"), count("candidate_count")});
    thinking_ = number_of(member(json, "thinking"), "budget_tokens");
    hides_usage_ = endpoint_ == Endpoint::chat && member(json, "stream") == true &&
                   member(member(json, "stream_options"), "include_usage") != true;
  }

  void look_at_tool(const Json& tool) {
    const auto type = text_of(tool, "type");
    if (type.starts_with("web_search") || type.starts_with("web_fetch") || tool.contains("googleSearch") ||
        tool.contains("google_search") || tool.contains("urlContext") || tool.contains("url_context")) {
      const auto most = number_of(tool, "max_uses");
      ask_.searches += most > 0 ? std::min<std::int64_t>(most, 100) : usual_searches;
    }
    for (const std::string_view billed_apart :
         {"advisor", "image_generation", "code_interpreter", "file_search", "mcp", "code_execution", "codeExecution"}) {
      if (type.starts_with(billed_apart) || tool.contains(billed_apart))
        fail("the provider runs its tool {}, and does not bound that", billed_apart);
    }
  }

  void look_at(const Json& value, std::int64_t depth) {
    if (!value.is_structured()) return;
    if (depth >= static_cast<std::int64_t>(max_record_depth)) fail("its body is nested over {} deep", max_record_depth);
    if (value.is_object()) look_at_part(value);
    for (const auto& inner : value) look_at(inner, depth + 1);
  }

  void look_at_part(const Json& part) {
    const auto type = text_of(part, "type");
    const auto mime = text_of(part, "mimeType", text_of(part, "mime_type"));
    ask_.caches_long |= type == "ephemeral" && text_of(part, "ttl") == "1h";
    if (type == "image" || type == "input_image" || type == "image_url" || mime.starts_with("image/")) {
      ++images_;
      for (const auto* data : {&member(member(part, "source"), "data"), &member(part, "image_url"),
                               &member(member(part, "image_url"), "url"), &member(part, "data")})
        media_bytes_ += data->is_string() ? std::ssize(data->get_ref<const std::string&>()) : 0;
    } else if ((type == "document" && part.contains("source")) || type == "input_file" || type == "input_audio" ||
               (type == "file" && part.contains("file")) || member(part, "fileUri").is_string() ||
               member(part, "file_uri").is_string() || (!mime.empty() && part.contains("data"))) {
      unseen_ = "a file";
    } else if (type == "item_reference") {
      unseen_ = "an item_reference";
    }
  }

  Endpoint endpoint_;
  std::string_view body_;
  Ask ask_;
  std::string unseen_;
  std::int64_t images_ = 0;
  std::int64_t media_bytes_ = 0;
  std::int64_t text_bytes_ = 0;  ///< No token is shorter than a byte.
  std::int64_t thinking_ = 0;
  std::string settings_key_ = "generationConfig";
  std::string limit_key_;
  bool hides_usage_ = false;
};

}  // namespace billhook::meter
