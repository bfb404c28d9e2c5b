#pragma once
#include <array>
#include <set>
#include <thread>
#include <billhook/http/client.hpp>
#include <billhook/sys/process.hpp>

namespace billhook::http {
namespace detail {

struct Sink {
  std::string& text;
  std::size_t keep;  ///< If not 0, only the end is wanted: at least this much.
};

inline std::size_t gather(char* bytes, std::size_t /*one*/, std::size_t count, void* into) {
  auto& [text, keep] = *static_cast<Sink*>(into);
  if (keep > 0 && text.size() + count > std::min(4 * keep, max_reply_bytes))
    text.erase(0, text.size() - std::min(text.size(), keep));
  if (text.size() + count > max_reply_bytes) return 0;
  text.append(bytes, count);
  return count;
}

/// Adds the credential, as libcurl encoded it, to `secrets`: a server may repeat it in an error.
inline int remember_credential(CURL* /*curl*/, curl_infotype type, char* bytes, std::size_t count, void* secrets) {
  constexpr std::string_view header = "\r\nAuthorization: Basic ";
  const std::string_view sent(bytes, count);
  const auto at = type == CURLINFO_HEADER_OUT ? sent.find(header) : std::string_view::npos;
  if (at == std::string_view::npos) return 0;
  auto& known = *static_cast<Strings*>(secrets);
  if (auto credential = first_line(sent.substr(at + header.size())); !contains(known, credential))
    known.insert(known.begin(), std::move(credential));
  return 0;
}

}  // namespace detail

Client::Client(Settings settings) : settings_(std::move(settings)), curl_(curl_easy_init(), curl_easy_cleanup) {
  while (settings_.base.whole.ends_with('/')) settings_.base.whole.pop_back();
  for (const auto& header : settings_.headers) {
    if (!std::ranges::all_of(header, [](char c) { return c >= ' ' && c <= '~'; }))
      fail(Fault::token, "the token has a line break or another character that no token has; copy it again");
  }
}

void Client::fail(Fault fault, std::string message, std::optional<Time> retry_at) const {
  throw Failure(fault, clip(printable(valid_utf8(masked(std::move(message), settings_.secrets))), 600), retry_at);
}

void Client::refuse(const Request& request, const Reply& reply, std::optional<Fault> fault) const {
  const auto words = complaint(reply);
  fail(fault.value_or(fault_of(reply.status)),
       fmt::format("{} answered {} to {} {}{}{}", base().origin, reply.status, request.method,
                   request.path.substr(0, request.path.find('?')), words.empty() ? "" : ": ", words));
}

Url Client::resolve(const std::string& target, const std::string& from) const {
  const auto url = parse_url(target, from);
  if (!url || url->origin != base().origin) {
    fail(Fault::url,
         fmt::format("{} points to {}, which does not get the token; if the service is there, make that the url",
                     base().origin, url ? url->origin : "what is no web address"));
  }
  return *url;
}

Reply Client::exchange(const Request& request, const Url& url, std::size_t keep) {
  auto lines = url.origin == base().origin ? settings_.headers : Strings();
  lines.emplace_back("Expect:");
  if (!request.body.is_null()) lines.emplace_back("Content-Type: application/json");
  if (!request.etag.empty()) lines.push_back("If-None-Match: " + printable(request.etag));
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  for (const auto& line : lines) headers.reset(curl_slist_append(headers.release(), line.c_str()));

  Reply reply;
  detail::Sink sink{reply.text, keep};
  std::array<char, CURL_ERROR_SIZE> error{};
  auto* curl = curl_.get();
  curl_easy_reset(curl);
  curl_easy_setopt(curl, CURLOPT_URL, url.whole.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "billhook/" BILLHOOK_VERSION);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 15L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(settings_.timeout.count()));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, detail::gather);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error.data());
  if (settings_.login && url.origin == base().origin) {
    curl_easy_setopt(curl, CURLOPT_USERNAME, settings_.login->user.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, settings_.login->password.c_str());
    curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, detail::remember_credential);
    curl_easy_setopt(curl, CURLOPT_DEBUGDATA, &settings_.secrets);
    curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);  // Only calls the function above; nothing is printed.
  }
  // When a connection that it has used before dies without an answer, libcurl silently sends the request again.
  curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, request.reads ? 0L : 1L);
  if (!request.body.is_null()) curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, dump(request.body).c_str());
  if (const auto authorities = sys::env("SSL_CERT_FILE"); !authorities.empty())
    curl_easy_setopt(curl, CURLOPT_CAINFO, authorities.c_str());

  if (!request.reads) std::this_thread::sleep_until(next_write_);
  const auto result = curl_easy_perform(curl);
  if (!request.reads) next_write_ = std::chrono::steady_clock::now() + settings_.write_gap;
  if (result == CURLE_WRITE_ERROR)
    fail(Fault::refused, fmt::format("{} sent a reply of over {} MiB", url.origin, max_reply_bytes >> 20U));
  if (result == CURLE_PEER_FAILED_VERIFICATION) {
    fail(Fault::url,
         fmt::format(
             "{} cannot prove that it is that: {}; check the url, or name its authority's certificate in SSL_CERT_FILE",
             url.origin, error.data()));
  }
  if (result != CURLE_OK) {
    fail(Fault::down, fmt::format("no answer from {}: {}; check the url and the network", url.origin,
                                  error[0] == '\0' ? curl_easy_strerror(result) : error.data()));
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  for (curl_header* header = nullptr; (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr;) {
    auto& value = reply.headers[lower(header->name)];
    value += fmt::format("{}{}", value.empty() ? "" : ", ", header->value);
  }
  if (!reply.ok())
    reply.text = masked(std::move(reply.text), settings_.secrets);  // Before anything cuts a secret in two.
  reply.json = parse_json(reply.text);
  return reply;
}

/// Waits out short rate limits, and gives a read a second chance at a gateway.
Reply Client::persist(const Request& request, const Url& url) {
  for (bool first = true;; first = false) {
    auto reply = exchange(request, url);
    const auto at = now();
    if (const auto until = limited_until(reply, at)) {
      if (*until - at > settings_.patience)
        fail(Fault::limited,
             fmt::format("{} takes no more requests for {}: its rate limit is reached", url.origin,
                         to_string(*until - at)),
             until);
      settings_.patience -= *until - at;
      std::this_thread::sleep_for(*until - at);
    } else if (first && request.reads && reply.status >= 502 && reply.status <= 504) {
      std::this_thread::sleep_for(500ms);
    } else {
      return reply;
    }
  }
}

Reply Client::send(const Request& request) {
  auto url = resolve(request.path.starts_with("http") ? request.path : base().whole + request.path, {});
  auto reply = persist(request, url);
  for (int hops = 0; reply.status / 100 == 3 && reply.headers.contains("location"); ++hops) {
    url = resolve(reply.header("location"), url.whole);
    if (hops == 5 || (!request.reads && reply.status != 307 && reply.status != 308))
      fail(Fault::url,
           fmt::format("{} sends {} on to {}; check the url and the project", url.origin, request.method, url.path));
    reply = persist(request, url);
  }
  if (contains(request.tolerated, reply.status) || (reply.status == 304 && !request.etag.empty())) return reply;
  // An API explains its errors in JSON. A page is what some other site, or a proxy's sign-in, gives.
  const bool answered = reply.ok() && (!reply.json.is_discarded() || (reply.text.empty() && !request.reads));
  if (answered) return reply;
  if (reply.ok() || (fault_of(reply.status) == Fault::missing && !reply.json.is_object())) {
    fail(Fault::url, fmt::format("{} is not the service's API: {} gave {} and no JSON; check the url", base().whole,
                                 url.path, reply.status));
  }
  refuse(request, reply);
}

Json Client::find(const std::string& path) {
  try {
    return get(path);
  } catch (const Failure& failure) {
    if (failure.fault != Fault::missing) throw;
    return {};
  }
}

const Json& Client::items(const Reply& page, std::string_view within) const {
  const auto& list = within.empty() ? page.json : member(page.json, within);
  if (!list.is_array() && !list.is_null())
    fail(Fault::url, fmt::format("{} is not the service's API: it gave no list; check the url", base().whole));
  return list;
}

std::string Client::tail(const std::string& path, std::size_t bytes) try {
  auto url = parse_url(base().whole + path);
  for (int hops = 0; url && hops < 5; ++hops) {
    auto reply = exchange({}, *url, bytes);
    if (reply.ok()) {
      auto text = masked(std::move(reply.text), settings_.secrets);
      if (text.size() <= bytes) return text;
      const auto line = text.find('\n', text.size() - bytes - 1);
      return text.substr(line < text.size() - 1 ? line + 1 : text.size() - bytes);
    }
    if (!reply.headers.contains("location")) break;
    url = parse_url(reply.header("location"), url->whole);
  }
  return {};
} catch (const Failure&) {
  return {};
}

void Client::each(Reply page, const Visit& visit, std::string_view within) {
  for (std::set<std::string> seen;;) {
    for (const auto& item : items(page, within)) visit(item);
    const auto next = next_link(page.header("link"));
    if (next.empty()) return;
    if (!seen.insert(next).second) fail(Fault::down, fmt::format("the pages of {} go in a circle", base().origin));
    page = Reply();
    page = send({.path = resolve(next, base().whole + "/").whole});
  }
}

}  // namespace billhook::http
