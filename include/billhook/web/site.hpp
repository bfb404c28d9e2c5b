#pragma once
// All that the server answers: the page's files, and the API.
#include <fcntl.h>
#include <billhook/sys/file.hpp>
#include <billhook/web/access.hpp>
#include <billhook/web/api.hpp>

namespace billhook::web {

/// The token in `file`, made now if there is none or it is to be `renewed`. It outlasts the server, so that an open
/// page can go on after a restart.
inline std::string kept_token(const fs::path& file, bool renewed) {
  constexpr int bytes = 24;
  auto token = first_line(sys::read_file(file).value_or(""));
  if (!renewed && token.size() == std::size_t{2} * bytes) return token;
  token = sys::random_hex(bytes);
  fs::create_directories(file.parent_path());
  fs::permissions(file.parent_path(), fs::perms::owner_all);
  sys::write_file(file, token + "\n");
  return token;
}

class Site {
 public:
  /// The page is read now, so no request ever names a file.
  Site(const fs::path& page, fs::path token_file) : token_file_(std::move(token_file)) {
    if (!sys::present(page / "index.html")) {
      fail(
          "the page is not in {}; it needs npm and its registry, so with those configure with -DBILLHOOK_PAGE=ON, "
          "build and install again, or use billhook review",
          page);
    }
    const std::map<std::string, std::string> types{
        {".html", "text/html"}, {".js", "text/javascript"}, {".css", "text/css"}, {".svg", "image/svg+xml"}};
    for (const auto& file : fs::directory_iterator(page)) {
      const auto type = types.find(file.path().extension());
      files_["/" + file.path().filename().string()] = {
          .type = (type == types.end() ? "text/plain" : type->second) + "; charset=utf-8",
          .body = sys::read_file(file).value_or("")};
    }
    files_["/"] = files_.at("/index.html");
  }

  void admit(const Request& request) const { web::admit(request, token()); }

  Reply answer(const Request& request) const {
    if (is_api(request)) return while_admitted(request, run_for(request, bin_));
    if (!files_.contains(request.path)) throw Refusal{404, "there is no such page; start at /"};
    return files_.at(request.path);
  }

 private:
  /// A stream ends with its token, before its next piece.
  Reply while_admitted(const Request& request, Reply reply) const {
    if (!reply.more) return reply;
    reply.more = [this, given = token_of(request), more = std::move(reply.more)] {
      const auto piece = more();
      return is_token(given, token()) ? piece : "";
    };
    return reply;
  }

  /// It is read each time, so that a new one shuts the old one out at once. With no file, nobody knows it.
  std::string token() const {
    const auto kept = first_line(sys::read_file(token_file_).value_or(""));
    return kept.empty() ? sys::random_hex(24) : kept;
  }

  fs::path token_file_;
  fs::path bin_ = sys::bin_dir();
  std::map<std::string, Reply> files_;
};

}  // namespace billhook::web
