#pragma once
#include <billhook/tracker/services/gitlab_review.hpp>

namespace billhook::tracker::services {

class GitLab : public Service {
 public:
  explicit GitLab(const Hello& hello)
      : Service(hello, {.base = api_url(hello.url, "/api/v4"), .headers = {"PRIVATE-TOKEN: " + hello.token}}),
        project_(path_of(hello.project)) {}

 private:
  static constexpr const char* page = "?per_page=100";
  static constexpr std::string_view draft_prefix = "Draft: ";

  static std::string path_of(const std::string& project) { return "/projects/" + http::escape(project); }

  std::string issue_path(const std::string& id) const {
    const auto place = place_of(id, hello_.project);
    return path_of(place.project) + "/issues/" + http::escape(place.id);
  }

  std::string pull_path(const std::string& id) const { return project_ + "/merge_requests/" + http::escape(id); }

  /// `project` is empty for this one.
  Issue issue_from(const Json& json, const std::string& project = {}) const {
    const Place place{project, id_of(json, "iid")};
    const bool elsewhere =
        !member(json, "moved_to_id").is_null() || !member(member(json, "_links"), "closed_as_duplicate_of").is_null();
    const auto closed = elsewhere ? IssueState::dropped : IssueState::done;
    return {.id = id_at(place, hello_.project),
            .name = name_at("gl", place, hello_.project),
            .url = text_of(json, "web_url"),
            .title = text_of(json, "title"),
            .body = text_of(json, "description"),
            .state = text_of(json, "state") == "closed" ? closed : IssueState::open,
            .labels = from_wire<Strings>(member(json, "labels"), "labels"),
            .updated = time_of(json, "updated_at")};
  }

  static Pull pull_from(const Json& json) {
    const auto state = text_of(json, "state");
    Pull pull{.id = id_of(json, "iid"),
              .url = text_of(json, "web_url"),
              .draft = member(json, "draft") == true,
              .base = text_of(json, "target_branch"),
              .sha = text_of(json, "sha"),
              .title = without_prefix(text_of(json, "title"), draft_prefix),
              .body = text_of(json, "description")};
    if (state == "merged") {
      pull.state = PullState::merged;
      pull.merge_sha = text_of(json, "merge_commit_sha", text_of(json, "squash_commit_sha", pull.sha));
    } else if (state == "closed") {
      pull.state = PullState::closed;
    } else {
      pull.conflict = member(json, "has_conflicts") == true || text_of(json, "detailed_merge_status") == "conflict";
    }
    return pull;
  }

  Person whoami() override { return gitlab::person(api_.get("/user")); }

  const Json& about() {
    if (about_.is_null()) about_ = api_.get(project_);
    return about_;
  }

  /// The project's number, which is how other things name it.
  std::int64_t number() { return number_of(about(), "id"); }

  void check_project() override {
    const auto& json = about();
    // It can still be read by its old path, but not written.
    if (const auto path = text_of(json, "path_with_namespace");
        lower(path) != lower(hello_.project) && id_of(json) != hello_.project)
      throw Fault{Cause::project, fmt::format("{} is now {}; make that the project", hello_.project, path)};
    if (!hello_.label.empty() && member(json, "issues_enabled") == false)
      throw Fault{Cause::project,
                  hello_.project + " has its issues switched off; switch them on, or name the project that has them"};
  }

  void check_label() override {
    Strings names;
    api_.each(project_ + "/labels" + page, [&](const Json& label) { names.push_back(text_of(label, "name")); });
    need_label(names);
  }

  List::Reply list(const List& request, const Emit& emit) override {
    auto first =
        api_.send({.path = http::with_query(project_ + "/issues" + page, {{"state", request.since ? "all" : "opened"},
                                                                          {"order_by", "updated_at"},
                                                                          {"updated_after", spelled(request.since)}})});
    const auto began = first.date();
    api_.each(std::move(first), [&](const Json& json) { emit(issue_from(json)); });
    return {.now = began};
  }

  Issue get(const Get& request) override {
    return issue_from(api_.get(issue_path(request.id)), place_of(request.id, {}).project);
  }

  gitlab::Notes notes(const std::string& path) {
    gitlab::Notes all;
    api_.each(path + "/notes" + page + "&order_by=created_at&sort=asc", [&](const Json& json) { all.add(json); });
    return all;
  }

  std::vector<Comment> comments(const std::string& id) override { return notes(issue_path(id)).said; }

  Detail::Reply detail(const Detail& request) override {
    const auto path = issue_path(request.id);
    auto all = notes(path);
    Detail::Reply reply{.comments = std::move(all.said)};
    // In a private project, whoever sees merge requests sees confidential issues too.
    reply.confidential = text_of(about(), "visibility") != "private" && member(api_.get(path), "confidential") == true;
    for (const auto& event : all.events) {
      if (event.body.starts_with("changed title")) reply.edits.push_back({Part::title, event.by, event.at});
      if (event.body.starts_with("changed the description")) reply.edits.push_back({Part::body, event.by, event.at});
    }
    api_.each(path + "/resource_label_events" + page, [&](const Json& event) {
      const Act act{gitlab::person(member(event, "user")), time_of(event, "created_at")};
      const bool added = text_of(event, "action") == "add" && is_label(text_of(member(event, "label"), "name"));
      if (added && (!reply.labelled || act.at >= reply.labelled->at)) reply.labelled = act;
    });
    api_.each(path + "/links", [&](const Json& json) {
      if (text_of(json, "link_type") != "is_blocked_by") return;
      reply.blockers.push_back(
          issue_from(json, number_of(json, "project_id") == number() ? "" : id_of(json, "project_id")));
    });
    return reply;
  }

  bool trusts(const Person& who) override {
    constexpr int developer = 30;
    if (!parse_integer(who.id)) return false;
    const auto json = api_.find(project_ + "/members/all/" + who.id);
    return number_of(json, "access_level") >= developer && text_of(json, "state") == "active";
  }

  void post(const Post& request) override {
    api_.write("POST", issue_path(request.id) + "/notes", {{"body", marked(request)}});
  }

  void set(const Set& request) override {
    const auto change = needed(request, get({request.id}));
    auto body = Json::object();
    if (!change.add.empty()) body["add_labels"] = change.add;
    if (!change.remove.empty()) body["remove_labels"] = change.remove;
    if (change.state) body["state_event"] = change.state == IssueState::open ? "reopen" : "close";
    if (!body.empty()) api_.write("PUT", issue_path(request.id), body);
  }

  std::optional<Pull> find_pull(const PullFind& request) override {
    const auto fork = request.fork.empty() ? 0 : number_of(api_.get(path_of(request.fork)), "id");
    std::optional<Pull> found;
    api_.each(
        http::with_query(project_ + "/merge_requests" + page, {{"state", "all"}, {"source_branch", request.branch}}),
        [&](const Json& json) {
          if (number_of(json, "source_project_id") != (fork != 0 ? fork : number_of(json, "target_project_id"))) return;
          if (const auto pull = pull_from(json); !found || pull.state == PullState::open)
            found = pull;  // The newest is first.
        });
    return found;
  }

  Pull open_pull(const PullOpen& request) override {
    Json body{{"source_branch", request.branch},
              {"target_branch", request.base},
              {"title", std::string(request.draft ? draft_prefix : "") + request.title},
              {"description", request.body}};
    if (!request.fork.empty()) body["target_project_id"] = number();
    return pull_from(
        api_.write("POST", (request.fork.empty() ? project_ : path_of(request.fork)) + "/merge_requests", body));
  }

  std::vector<Comment> pull_comments(const std::string& id) override { return notes(pull_path(id)).said; }

  void pull_post(const Post& request) override {
    api_.write("POST", pull_path(request.id) + "/notes", {{"body", marked(request)}});
  }

  void update_pull(const PullUpdate& request) override {
    auto title = request.title;
    if (!title.empty() && get_pull({request.id}).draft) title.insert(0, draft_prefix);
    const auto body = filled({{"target_branch", request.base}, {"title", title}, {"description", request.body}});
    if (!body.empty()) api_.write("PUT", pull_path(request.id), body);
  }

  Pull get_pull(const PullGet& request) override { return pull_from(api_.get(pull_path(request.id))); }

  /// The pipeline as one check, with the logs of the first jobs that failed.
  Check check_from(const Json& pipeline, const std::string& sha) {
    Check check{.name = "pipeline", .url = text_of(pipeline, "web_url")};
    // Just after a push it is still that of the commit before. One on a trial merge has that merge's sha.
    const auto project = path_of(id_of(pipeline, "project_id"));
    if (const auto tested = text_of(pipeline, "sha"); tested != sha) {
      if (!text_of(pipeline, "ref").starts_with("refs/merge-requests/")) return check;
      if (!contains(member(api_.find(project + "/repository/commits/" + http::escape(tested)), "parent_ids"),
                    Json(sha)))
        return check;
    }
    const auto status = text_of(pipeline, "status");
    if (status == "success") check.state = CheckState::passed;
    if (status != "failed") return check;
    check.state = CheckState::failed;
    check.output = text_of(pipeline, "yaml_errors");
    add_failures(pipeline, 2, check.output);
    return check;
  }

  /// A job that triggers another pipeline is listed apart, and has no log. GitLab nests those two deep.
  void add_failures(const Json& pipeline, int depth, std::string& output) {
    const auto project = path_of(id_of(pipeline, "project_id"));
    for (const std::string kind : {"jobs", "bridges"}) {
      for (const auto& job :
           api_.find(fmt::format("{}/pipelines/{}/{}?scope=failed", project, id_of(pipeline), kind))) {
        if (member(job, "allow_failure") == true || output.size() > 2 * log_bytes) continue;
        output += fmt::format("{}: {}\n", text_of(job, "name"), text_of(job, "failure_reason", "failed"));
        if (kind == "jobs") output += api_.tail(project + "/jobs/" + id_of(job) + "/trace", log_bytes);
        if (const auto& child = member(job, "downstream_pipeline"); child.is_object() && depth > 0)
          add_failures(child, depth - 1, output);
      }
    }
  }

  PullFeedback::Reply feedback(const PullFeedback& request) override {
    const auto path = pull_path(request.id);
    const auto pull = api_.get(path);
    auto all = notes(path);
    PullFeedback::Reply reply{.reviews = gitlab::reviews(all, api_.get(path + "/approvals"),
                                                         api_.get(path + "/reviewers"), text_of(pull, "sha")),
                              .comments = std::move(all.said)};
    if (const auto& pipeline = member(pull, "head_pipeline"); !pipeline.is_null())
      reply.checks.push_back(check_from(pipeline, request.sha));
    return reply;
  }

  /// Whether a merge is a rebase is the project's setting. One who may not merge gets 401.
  PullMerge::Reply merge(const PullMerge& request) override {
    const http::Request put{.method = "PUT",
                            .path = pull_path(request.id) + "/merge",
                            .body = {{"sha", request.sha}, {"squash", request.method == Merge::squash}},
                            .tolerated = {401, 403}};
    const auto reply = api_.send(put);
    if (reply.ok()) return {};
    whoami();
    api_.refuse(put, reply, http::Fault::refused);
  }

  std::string project_;
  Json about_;
};

}  // namespace billhook::tracker::services
