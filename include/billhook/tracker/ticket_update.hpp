#pragma once
// What an issue does to its ticket.
//
// Only a difference from the issue as it was last seen has an effect, so what a person sets on the ticket stays.
#include <billhook/ticket/edit.hpp>
#include <billhook/ticket/handoff.hpp>
#include <billhook/tracker/heard_table.hpp>
#include <billhook/tracker/issues_table.hpp>
#include <billhook/tracker/labels.hpp>
#include <billhook/tracker/round.hpp>

namespace billhook::tracker {

/// What has been found out about a labelled issue.
struct Vetting {
  Detail::Reply detail;
  Approval approval;
  std::set<std::string> by_approvers;  ///< The ids of such comments.
};

class TicketUpdate {
 public:
  /// Gives the issue a ticket if it has none: a draft, or one that was imported from it.
  TicketUpdate(Round& round, Transaction& tx, const Issue& issue, Mirrored::State state_if_new = Mirrored::State::open)
      : round_(round), tx_(tx), project_(round.project), label_(project_.config.tracker.label), issue_(issue) {
    if (auto known = find_issue(project_, issue.id)) {
      mirror_ = std::move(*known);
      return;
    }
    mirror_ = {.id = issue.id, .state = state_if_new, .text = text_digest()};
    const auto imported = issue.url.empty() ? std::nullopt : ticket::find_by_key(project_, issue.url);
    if (imported && !issue_of(project_, imported->id)) {
      mirror_.ticket = imported->id;
      mirror_.told_rev = imported->rev;
      if (imported->title != issue.title || cleaned(imported->body, ticket::max_body_bytes) != issue.body)
        mirror_.text.clear();
    } else {
      add_draft(!imported);
    }
    store_url();
    save(tx_, mirror_);
  }

  Mirrored& mirror() { return mirror_; }

  /// `vetting` is null unless the issue is open and labelled.
  void apply(const Vetting* vetting) {
    const bool was_closed = mirror_.state == Mirrored::State::closed;
    mirror_.labelled = has_label(issue_, label_);
    if (mirror_.pin && !mirror_.labelled) mirror_.pin->lifted = true;
    if (issue_.state != IssueState::open) return close("its issue was closed");

    mirror_.state = Mirrored::State::open;
    mirror_.asked = mirror_.asked || (vetting != nullptr && vetting->approval.asked);
    const bool reworded = mirror_.text != text_digest();
    store_url();
    copy_fields(reworded);
    if (vetting != nullptr && !vetting->approval.refusal) {
      approve(*vetting, was_closed);
    } else {
      withdraw(vetting != nullptr ? vetting->approval.refusal.value_or(Why{}) : unlabelled(), reworded, was_closed);
    }
    if (vetting != nullptr) {
      copy_blockers(vetting->detail.blockers);
      copy_comments(*vetting);
    }
    save(tx_, mirror_);
  }

  void close(const std::string& why) {
    if (mirror_.state != Mirrored::State::closed)
      round_.stop(tx_, load(), ticket::event::IssueClosed{issue_.state == IssueState::done, why});
    mirror_.state = Mirrored::State::closed;
    mirror_.approved = false;
    if (mirror_.pin) mirror_.pin->spent = true;
    save(tx_, mirror_);
  }

 private:
  Ticket load() const { return ticket::load(project_, mirror_.ticket); }
  std::string text_digest() const { return digest(issue_.title + "\n" + issue_.body); }
  Why unlabelled() const { return {cause::issue_unlabelled, fmt::format("its issue lacks the label {}", label_)}; }

  void store_url() const { ticket::store_result(tx_, mirror_.ticket, result::Issue{issue_.id, issue_.url}); }

  void add_draft(bool keyed) {
    auto name = issue_.name.substr(0, max_id_length - 20);
    if (!is_safe_name(name)) name = "issue-" + digest(issue_.id);
    if (parse_integer(name)) name = "issue-" + name;  // Bare numbers are for ticket-add.
    mirror_.ticket = {name};
    for (int n = 2; ticket::find(project_, mirror_.ticket); ++n) mirror_.ticket = {fmt::format("{}.{}", name, n)};
    ticket::insert(tx_, {.id = mirror_.ticket,
                         .seq = ticket::last_seq(project_) + 1,
                         .title = issue_.title,
                         .body = issue_.body,
                         .stored = Status::draft,
                         .key = keyed && !issue_.url.empty() ? std::optional(issue_.url) : std::nullopt,
                         .why = mirror_.state == Mirrored::State::outside
                                    ? Why{cause::issue_outside, "it is an issue of another project"}
                                    : unlabelled()});
    round_.tell("added", mirror_.ticket, issue_.title);
    is_new_ = true;
  }

  void copy_fields(bool reworded) {
    auto labels = issue_.labels;

    std::erase_if(labels, [&](const auto& label) {
      const bool is_status =
          std::ranges::any_of(std::array{Status::active, Status::review, Status::waiting, Status::failed},
                              [&](Status status) { return label == fmt::format("{}:{}", label_, status); });
      if (is_status && !contains(mirror_.shown, label)) mirror_.shown.push_back(label);
      return is_status;
    });
    const auto priority = priority_of(issue_);
    if (!reworded && labels == mirror_.labels && priority == mirror_.priority) return;

    ticket::Edit change{.fields = {.labels = labels}};
    std::ranges::copy_if(mirror_.labels, std::back_inserter(change.no_labels),
                         [&](const auto& old) { return !contains(labels, old); });
    if (priority != mirror_.priority) change.fields.priority = priority ? std::to_string(*priority) : "none";
    if (reworded) {
      change.fields.title = issue_.title;
      change.fields.body = issue_.body;
    }
    ticket::edit(tx_, mirror_.ticket, change);
    mirror_.text = text_digest();
    mirror_.labels = labels;
    mirror_.priority = priority;
    if (!is_new_) round_.tell("changed", mirror_.ticket, issue_.title);
  }

  void approve(const Vetting& vetting, bool was_closed) {
    const auto old = std::exchange(
        mirror_.pin, Pin{vetting.detail.labelled.value_or(Act{}), issue_.title, issue_.body, issue_.updated});
    const auto resume = std::exchange(mirror_.resume, {});
    if (std::exchange(mirror_.approved, true) && !vetting.approval.fresh) return;

    round_.free_children(tx_, mirror_.ticket);
    const auto ticket = load();
    const bool stalled =
        is_closed(ticket.stored) || ticket.stored == Status::failed || ticket.stored == Status::waiting;
    if (ticket.stored != Status::draft && (!stalled || (!old && !was_closed))) return;
    if (!old && !mirror_.shown.empty()) {
      round_.apply(tx_, ticket, ticket::event::IssueTaken{mirror_.shown.front()});
      return;
    }
    round_.apply(
        tx_, ticket,
        ticket::event::IssueApproved{.lost = resume.empty() ? std::nullopt : std::optional(parse_status(resume)),
                                     .same_text = old && old->title == issue_.title && old->body == issue_.body,
                                     .was_closed = old && old->spent});
  }

  /// A ticket that a person here made ready stays so, until its text changes.
  void withdraw(Why why, bool reworded, bool was_closed) {
    const auto ticket = load();
    const bool was_approved = std::exchange(mirror_.approved, false);
    if (mirror_.labelled) why.reason += fmt::format("; an approver must remove the label {} and add it again", label_);
    if (is_closed(ticket.stored) && !was_closed) return;
    if (ticket.stored != Status::draft && !was_approved && !reworded && !was_closed) return;
    if (ticket.stored != Status::draft) mirror_.resume = to_string(ticket.stored);
    round_.stop(tx_, ticket, ticket::event::ApprovalWithdrawn{why});
  }

  void copy_blockers(const std::vector<Issue>& blockers) {
    Strings ids;
    for (const auto& blocker : blockers) {
      const auto known = find_issue(project_, blocker.id);
      if (!known && blocker.state != IssueState::open) continue;
      TicketUpdate other(round_, tx_, blocker, Mirrored::State::outside);
      if (blocker.state != IssueState::open && other.mirror_.state == Mirrored::State::outside)
        other.close("its issue was closed");
      ids.push_back(other.mirror_.ticket.text);
    }
    if (ids == mirror_.blockers) return;
    ticket::Edit change{.fields = {.after = ids}};
    std::ranges::copy_if(mirror_.blockers, std::back_inserter(change.no_after),
                         [&](const auto& old) { return !contains(ids, old); });
    for (const auto& id : ids) {
      const auto loop = ticket::way(project_, ticket::Edge::blocker, {id}, mirror_.ticket);
      if (loop.empty()) continue;
      std::erase(change.fields.after, id);
      round_.apply(tx_, load(), ticket::event::BlockersLoop{loop});
    }
    ticket::edit(tx_, mirror_.ticket, change);
    mirror_.blockers = ids;
  }

  /// Anyone can copy a mark, even into an earlier comment. So no comment that has one counts as a person's, and a reply
  /// must follow the last that has the mark of Billhook's latest.
  void copy_comments(const Vetting& vetting) {
    const auto& comments = vetting.detail.comments;
    auto unseen = std::ranges::count(comments, mirror_.mark, &Comment::mark);
    const bool was_told = !mirror_.mark.empty() && unseen > 0;
    for (const auto& comment : comments) {
      if (comment.mark == mirror_.mark) --unseen;
      if (!comment.mark.empty() || !hear(tx_, mirror_.ticket, "comment " + comment.id)) continue;
      const bool trusted = vetting.by_approvers.contains(comment.id);
      const auto text = cleaned(comment.body, ticket::max_note_bytes / 2);
      const ticket::Note note{.kind = !trusted           ? "unvetted"
                                      : is_command(text) ? "review"
                                                         : "note",
                              .author = cleaned(name_of(comment.by), 200),
                              .text = text,
                              .source = trusted ? "person" : "outsider"};
      const auto ticket = load();
      const bool in_reply = trusted && mirror_.approved && ticket.rev == mirror_.told_rev && was_told && unseen == 0;
      if (const auto asked = ticket.find<result::Question>();
          in_reply && asked && ticket.status() == Status::waiting && !trim(note.text).empty()) {
        ticket::answer({project_, {}, {}, ticket}, asked->secret.empty() ? note.text : "", note.author);
        round_.tell("answered", ticket.id, "by " + note.author);
        continue;
      }
      ticket::add_note(tx_, ticket.id, note);
      round_.tell("noted", ticket.id, "a comment by " + note.author);
      if (trusted && mirror_.approved && is_command(note.text)) obey(ticket, note.author);
    }
  }

  void obey(const Ticket& ticket, const std::string& author) {
    if (ticket.status() != Status::review && ticket.status() != Status::waiting) return;
    auto halt =
        Halt(ticket::rejected, fmt::format("{} sent it back; their words are in the notes", author)).as_excused();
    halt.by = "the tracker";
    ticket::hand_off(tx_, ticket.id, {}, halt);
    round_.tell("returned", ticket.id, halt.message);
  }

  Round& round_;
  Transaction& tx_;
  Project& project_;
  const std::string& label_;
  const Issue& issue_;
  Mirrored mirror_;
  bool is_new_ = false;
};

}  // namespace billhook::tracker
