#pragma once
// What passes between Billhook and a tracker plug-in; billhook-tracker(7) is the prose.
//
// A request R is the line `to_wire(request)` with `"op": R::op`. Its answer is {"ok": R::Reply} or {"error": Fault},
// after a line {"issue": Issue} for each issue if it is a `List`.
#include <exception>
#include <billhook/tracker/protocol_types.hpp>

namespace billhook::tracker {

constexpr int protocol_version = 1;

enum class Cause : std::uint8_t {
  down,         ///< No answer, or a server's error. A write may have taken effect.
  limited,      ///< A rate limit, until `retry_at`.
  url,          ///< What answers there is not this service.
  token,        ///< Missing, wrong, expired, or without the right.
  project,      ///< There is none such, or the token cannot see it.
  label,        ///< The project has no such label.
  missing,      ///< The issue or pull request is deleted, moved or hidden.
  refused,      ///< The service understood, and will not.
  unsupported,  ///< The plug-in does not know the request.
};
constexpr std::array<std::string_view, 9> names_of(Cause /*any*/) {
  return {"down", "limited", "url", "token", "project", "label", "missing", "refused", "unsupported"};
}

/// Thrown on both sides of the pipe.
struct Fault {
  Cause cause = Cause::down;
  std::string message;  ///< One line, without the token.
  std::optional<Time> retry_at;

  void members(auto& each) { each("cause", cause), each("message", message), each("retry_at", retry_at); }
};

struct Nothing {
  void members(auto& /*each*/) {}
};

/// Always first. It asks the service nothing.
struct Hello {
  static constexpr std::string_view op = "hello";
  using Reply = Nothing;
  int protocol = protocol_version;
  std::string url;  ///< The site, as a browser has it, with no "/" at the end.
  std::string project;
  std::string label;  ///< Empty when the service is used for pull requests alone.
  std::string user;   ///< For a service that wants one beside the token.
  std::string token;
  int timeout = 30;  ///< Seconds, for each request to the service.

  void members(auto& each) {
    each("protocol", protocol), each("url", url), each("project", project), each("label", label);
    each("user", user), each("token", token), each("timeout", timeout);
  }
};

/// Proves the URL, the token, the project and the label, in that order.
struct Verify {
  static constexpr std::string_view op = "verify";
  struct Reply {
    Person me;
    void members(auto& each) { each("me", me); }
  };
  void members(auto& /*each*/) {}
};

/// Labelled or not: the open issues, or with `since` those in any state that changed from then on.
struct List {
  static constexpr std::string_view op = "list";
  struct Reply {
    std::optional<Time> now;  ///< By the service's clock, as the listing began.
    Json memo;
    void members(auto& each) { each("now", now), each("memo", memo); }
  };
  std::optional<Time> since;
  Json memo;  ///< From the last reply to a listing with the same `since`: ETags, say.

  void members(auto& each) { each("since", since), each("memo", memo); }
};

struct Get {
  static constexpr std::string_view op = "get";
  using Reply = Issue;
  std::string id;

  void members(auto& each) { each("id", id); }
};

/// Asked only of labelled issues. Lists are oldest first.
struct Detail {
  static constexpr std::string_view op = "detail";
  struct Reply {
    std::optional<Act> labelled;  ///< The last time that the label was put on.
    std::vector<Edit> edits;
    Person unseen_editor;         ///< The issue's author, where the service shows no edits of the body.
    std::vector<Issue> blockers;  ///< Of each, `id`, `name` and `state` are enough.
    std::vector<Comment> comments;
    bool confidential = false;  ///< Some who can see the project's branches may not see it.
    void members(auto& each) {
      each("labelled", labelled), each("edits", edits), each("unseen_editor", unseen_editor);
      each("blockers", blockers), each("comments", comments), each("confidential", confidential);
    }
  };
  std::string id;

  void members(auto& each) { each("id", id); }
};

/// Whether the service trusts someone with the project. Not asked where `approvers` is configured.
struct Trust {
  static constexpr std::string_view op = "trust";
  struct Reply {
    bool trusted = false;
    void members(auto& each) { each("trusted", trusted); }
  };
  Person person;

  void members(auto& each) { each("person", person); }
};

/// Posts a comment on an issue, exactly once.
struct Post {
  static constexpr std::string_view op = "post";
  using Reply = Nothing;
  std::string id;
  std::string body;
  std::string mark;    ///< A version 4 UUID, to be kept with the comment.
  bool retry = false;  ///< An earlier try may have got through: look for the mark first.

  void members(auto& each) { each("id", id), each("body", body), each("mark", mark), each("retry", retry); }
};

/// Safe to repeat.
struct Set {
  static constexpr std::string_view op = "set";
  using Reply = Nothing;
  std::string id;
  Strings add;  ///< Labels, to be created where the project lacks them.
  Strings remove;
  std::optional<IssueState> state;

  void members(auto& each) { each("id", id), each("add", add), each("remove", remove), each("state", state); }
};

/// Attaches a pull request to an issue. Safe to repeat.
struct Link {
  static constexpr std::string_view op = "link";
  using Reply = Nothing;
  std::string id;
  std::string url;
  std::string title;

  void members(auto& each) { each("id", id), each("url", url), each("title", title); }
};

/// The open pull request from a branch, or else its newest.
struct PullFind {
  static constexpr std::string_view op = "pull-find";
  struct Reply {
    std::optional<Pull> pull;
    void members(auto& each) { each("pull", pull); }
  };
  std::string branch;
  std::string fork;  ///< The project that has the branch; empty for this one.

  void members(auto& each) { each("branch", branch), each("fork", fork); }
};

/// Never repeated by the plug-in: Billhook looks first.
struct PullOpen {
  static constexpr std::string_view op = "pull-open";
  using Reply = Pull;
  std::string branch;
  std::string fork;
  std::string base;
  std::string title;
  std::string body;
  bool draft = false;

  void members(auto& each) {
    each("branch", branch), each("fork", fork), each("base", base), each("title", title), each("body", body);
    each("draft", draft);
  }
};

/// An empty member is left as it is, and a draft stays one.
struct PullUpdate {
  static constexpr std::string_view op = "pull-update";
  using Reply = Nothing;
  std::string id;
  std::string base;
  std::string title;
  std::string body;

  void members(auto& each) { each("id", id), each("base", base), each("title", title), each("body", body); }
};

struct PullGet {
  static constexpr std::string_view op = "pull-get";
  using Reply = Pull;
  std::string id;

  void members(auto& each) { each("id", id); }
};

/// As `Post`, on a pull request.
struct PullPost : Post {
  static constexpr std::string_view op = "pull-post";
};

/// Lists are oldest first, without reviews that are dismissed or not yet submitted.
struct PullFeedback {
  static constexpr std::string_view op = "pull-feedback";
  struct Reply {
    std::vector<Review> reviews;
    std::vector<Comment> comments;  ///< Those that are part of no review.
    std::vector<Check> checks;      ///< The latest of each name, for `sha`.
    void members(auto& each) { each("reviews", reviews), each("comments", comments), each("checks", checks); }
  };
  std::string id;
  std::string sha;

  void members(auto& each) { each("id", id), each("sha", sha); }
};

enum class Merge : std::uint8_t { merge, squash, rebase };
constexpr std::array<std::string_view, 3> names_of(Merge /*any*/) { return {"merge", "squash", "rebase"}; }

/// Refused unless the head is still `sha`.
struct PullMerge {
  static constexpr std::string_view op = "pull-merge";
  struct Reply {
    bool queued = false;  ///< The forge will merge it in its turn.

    void members(auto& each) { each("queued", queued); }
  };
  std::string id;
  std::string sha;
  Merge method = Merge::merge;

  void members(auto& each) { each("id", id), each("sha", sha), each("method", method); }
};

}  // namespace billhook::tracker
