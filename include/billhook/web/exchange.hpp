#pragma once
// A request and its reply, as plain values.
#include <functional>
#include <map>
#include <billhook/core/json.hpp>
#include <billhook/core/text.hpp>

namespace billhook::web {

/// Under the kernel's limit on one argument, so that whatever is accepted can be passed to a command.
constexpr std::size_t max_body_bytes = 100'000;

using Arguments = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;
  std::string path;
  Arguments query;
  std::map<std::string, std::string> headers;  ///< By name in lower case.
  std::string body;
  int socket = -1;

  /// Empty when it was not sent.
  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

struct Reply {
  unsigned status = 200;
  std::string type = "application/json";
  std::string body;
  std::function<std::string()> more;  ///< If set, it waits for the next piece of the body; an empty one is the last.
};

/// Thrown to answer with an error. The message names the cause and the way out.
struct Refusal {
  unsigned status;
  std::string message;

  Reply reply() const { return {.status = status, .body = dump({{"message", message}}) + "\n"}; }
};

}  // namespace billhook::web
