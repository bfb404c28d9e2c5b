#pragma once
// Whether an issue may command an agent.
//
// An approver's label covers the text as it was then. No service can be trusted to show every edit, so the text is
// pinned when the label is first seen, and a difference that no approver's edit accounts for takes the approval away.
#include <functional>
#include <billhook/ticket/cause.hpp>
#include <billhook/tracker/protocol.hpp>

namespace billhook::tracker {

using IsApprover = std::function<bool(const Person&)>;

inline std::string name_of(const Person& person) {
  if (!person.known()) return "someone whom the tracker does not name";
  return clip(person.name.empty() ? person.id : person.name, 100);
}

struct Pin {
  Act labelled;
  std::string title;
  std::string body;
  Time updated;         ///< The issue's, when it had this text.
  bool lifted = false;  ///< The label was seen to be off since, so the next is a new one even within the same second.
  bool spent = false;   ///< The issue was closed since. Its author can reopen it, label and all.

  void members(auto& each) {
    each("labelled", labelled), each("title", title), each("body", body), each("updated", updated);
    each("lifted", lifted), each("spent", spent);
  }
};

struct Approval {
  std::optional<Why> refusal;
  bool fresh = false;  ///< By a label that had not been seen.
  bool asked = false;  ///< The label is an approver's, whatever became of the text.
};

/// Why the text may not be what an approver's label was for; nothing if it is.
inline std::optional<Why> doubt_about(const Issue& issue, const Detail::Reply& detail, const std::optional<Pin>& pin,
                                      bool fresh, const IsApprover& is_approver) {
  const auto labelled = detail.labelled.value_or(Act{});
  if (!fresh && pin->spent) return Why{cause::issue_reopened, "it was reopened"};
  for (const auto part : {Part::title, Part::body}) {
    if (!fresh && (part == Part::title ? pin->title == issue.title : pin->body == issue.body)) continue;
    bool accounted_for = fresh;
    for (const auto& edit : detail.edits) {
      if (edit.part != part || edit.at < labelled.at) continue;
      if (!is_approver(edit.by))
        return Why{cause::issue_edited, fmt::format("it was edited by {} after it was labelled", name_of(edit.by))};
      accounted_for = accounted_for || edit.at >= pin->updated;
    }
    if (!accounted_for) return Why{cause::issue_edited, "it was edited after it was labelled"};
  }
  // No later event explains a change away, since an edit may lie before it. The label itself may take a second.
  if ((!pin || pin->body != issue.body) && fresh && issue.updated > labelled.at + 1s && detail.unseen_editor.known() &&
      !is_approver(detail.unseen_editor)) {
    return Why{cause::issue_edited,
               fmt::format("it changed after it was labelled, and the tracker does not show whether {} edited it",
                           name_of(detail.unseen_editor))};
  }
  return std::nullopt;
}

inline Approval judge(const Issue& issue, const Detail::Reply& detail, const std::optional<Pin>& pin,
                      const IsApprover& is_approver) {
  const auto labelled = detail.labelled.value_or(Act{});
  if (!is_approver(labelled.by))
    return {
        Why{cause::issue_unapproved, fmt::format("it was labelled by {}, who is no approver", name_of(labelled.by))}};
  if (detail.confidential) {
    return {.refusal = Why{cause::issue_unapproved,
                           "it is confidential, and a pull request would not be; make it public first"},
            .asked = true};
  }
  const bool fresh = !pin || pin->lifted || pin->labelled.at != labelled.at;
  return {.refusal = doubt_about(issue, detail, pin, fresh, is_approver), .fresh = fresh, .asked = true};
}

/// Whether a comment tells Billhook to go back to work, by starting with "/billhook".
inline bool is_command(std::string_view comment) {
  const auto words = split(lower(first_line(comment)), ' ');
  return !words.empty() && contains(Strings{"/billhook", "/billhook:", "/billhook,"}, words.front());
}

}  // namespace billhook::tracker
