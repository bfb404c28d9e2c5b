#pragma once
// A Site on loopback, through libmicrohttpd, with a thread for each connection.
#include <csignal>
#include <cstring>
#include <microhttpd.h>
#include <netinet/in.h>
#include <billhook/web/site.hpp>

namespace billhook::web {
namespace detail {

inline Arguments values_of(MHD_Connection* connection, MHD_ValueKind kind) {
  Arguments values;
  const auto add = [](void* all, MHD_ValueKind, const char* name, std::size_t name_size, const char* value,
                      std::size_t value_size) {
    static_cast<Arguments*>(all)->emplace_back(std::string(name, name_size),
                                               value == nullptr ? "" : std::string(value, value_size));
    return MHD_YES;
  };
  MHD_get_connection_values_n(connection, kind, add, &values);
  return values;
}

inline Request head_of(MHD_Connection* connection, const char* method, const char* path) {
  Request request{method, path, values_of(connection, MHD_GET_ARGUMENT_KIND)};
  for (const auto& [name, value] : values_of(connection, MHD_HEADER_KIND)) {
    auto& all = request.headers[lower(name)];  // A repeated header becomes a list, which passes for no single value.
    all += (all.empty() ? "" : ", ") + value;
  }
  request.socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  return request;
}

inline ssize_t read_more(void* streamed, std::uint64_t /*at*/, char* buffer, std::size_t room) {
  auto& reply = *static_cast<Reply*>(streamed);
  try {
    if (reply.body.empty()) reply.body = reply.more();
  } catch (const Trouble&) {
    return MHD_CONTENT_READER_END_WITH_ERROR;
  }
  if (reply.body.empty()) return MHD_CONTENT_READER_END_OF_STREAM;
  const auto size = reply.body.copy(buffer, room);
  reply.body.erase(0, size);
  return static_cast<ssize_t>(size);
}

inline MHD_Result send(MHD_Connection* connection, Reply reply) {
  auto* response = reply.more
                       ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 65536, read_more, new Reply(reply),
                                                           [](void* streamed) { delete static_cast<Reply*>(streamed); })
                       : MHD_create_response_from_buffer(reply.body.size(), reply.body.data(), MHD_RESPMEM_MUST_COPY);
  MHD_add_response_header(response, "Content-Type", reply.type.c_str());
  for (const auto& [name, value] : guarding_headers()) MHD_add_response_header(response, name.c_str(), value.c_str());
  const auto queued = MHD_queue_response(connection, reply.status, response);
  MHD_destroy_response(response);
  return queued;
}

/// Called for a request's head, then for each piece of its body, and once more at its end.
inline MHD_Result hear(void* served, MHD_Connection* connection, const char* path, const char* method,
                       const char* /*version*/, const char* piece, std::size_t* piece_size, void** state) {
  const auto& site = *static_cast<const Site*>(served);
  try {
    if (*state == nullptr) {
      auto head = head_of(connection, method, path);
      site.admit(head);
      *state = new Request(std::move(head));
      return MHD_YES;
    }
    auto& request = *static_cast<Request*>(*state);
    if (*piece_size > 0) {
      request.body.append(piece, std::exchange(*piece_size, 0));
      return MHD_YES;
    }
    sigset_t none;  // The library blocks SIGPIPE, and commands and their gates would inherit that.
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    if (is_api(request))
      MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);  // A gate takes long.
    return send(connection, site.answer(request));
  } catch (const Refusal& refusal) {
    return send(connection, refusal.reply());
  } catch (const std::exception& error) {
    return send(connection, Refusal{500, error.what()}.reply());
  }
}

inline void forget(void* /*nothing*/, MHD_Connection* /*connection*/, void** state,
                   MHD_RequestTerminationCode /*why*/) {
  delete static_cast<Request*>(std::exchange(*state, nullptr));
}

}  // namespace detail

/// Serves until the process ends, which `site` must not do first. Returns the port, which is a free one for 0.
inline std::uint16_t listen(Site& site, std::uint16_t port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* daemon =
      MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION, port, nullptr, nullptr,
                       detail::hear, &site, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_NOTIFY_COMPLETED, detail::forget,
                       nullptr, MHD_OPTION_CONNECTION_LIMIT, 128U, MHD_OPTION_CONNECTION_TIMEOUT, 30U, MHD_OPTION_END);
  if (daemon == nullptr)
    fail("cannot listen on port {}: {}; give another with --port, or 0 for any", port, std::strerror(errno));
  return MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

}  // namespace billhook::web
