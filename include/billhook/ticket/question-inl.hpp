#pragma once
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/transform.hpp>
#include <billhook/ticket/question.hpp>

namespace billhook::ticket {

std::string spelled(const Question& asked) {
  auto all = asked.text;
  for (std::size_t i = 0; i < asked.choices.size(); ++i) all += fmt::format(" ({}) {}", i + 1, asked.choices[i]);
  return all;
}

Halt question_halt(const Question& asked, const TicketId& id) {
  return Halt(question, spelled(asked))
      .with_next(fmt::format("ticket-answer {}{}", asked.secret.empty() ? "-m ANSWER " : "", id));
}

void note_upward(Transaction& tx, const Ticket& ticket, Note note) {
  add_note(tx, ticket.id, note);
  note.text = fmt::format("About ticket {}: {}", ticket.id, note.text);
  if (ticket.funded && !ticket.parent.empty()) add_note(tx, ticket.parent, note);
}

void ask_question(Transaction& tx, const TicketId& id, Question asked, Note by) {
  const auto ticket = load(tx.project, id);
  asked.text = sys::masked(asked.text);
  for (auto& choice : asked.choices) choice = sys::masked(choice);
  store_result(tx, id, asked);
  if (auto secrets = ticket.get<result::Secrets>(); !asked.secret.empty()) {
    secrets.names.push_back(asked.secret);
    store_result(tx, id, secrets);
  }
  by.text = spelled(asked);
  note_upward(tx, ticket, by);
}

void mask_asked_secrets(const Ticket& ticket) {
  if (const auto secrets = ticket.find<result::Secrets>()) sys::declare_secrets({}, secrets->names);
}

void halt_if_waiting(const Job& job, const result::Agent& run) {
  const auto ticket = load(job.project, job.id());
  if (ticket.get<result::Wish>().asks) throw question_halt(ticket.get<Question>(), ticket.id).with_result(run);
  const auto children = funded_by(job.project, ticket.id);
  const auto is_awaited = [&](const Ticket& child) {
    return !is_closed(child.stored) && contains(ticket.after, child.id);
  };
  const auto open = children | ranges::views::filter(is_awaited) |
                    ranges::views::transform([](const Ticket& child) { return child.id.text; }) | ranges::to_vector;
  if (!open.empty())
    throw Halt(children_pending, fmt::format("it goes on when its children are done: {}", some_of(open)))
        .with_result(run);
}

std::string choice_of(const Ticket& ticket, std::int64_t number) {
  const auto choices = ticket.get<Question>().choices;
  if (number < 1 || number > std::ssize(choices))
    fail("ticket {} offers {}; pick one by its number, or answer with -m", ticket.id,
         counted(std::ssize(choices), "choice"));
  return choices.at(static_cast<std::size_t>(number - 1));
}

Json answer(const Job& job, std::string text, const std::string& author) {
  job.project.transact([&](Transaction& tx) {
    const auto ticket = load(job.project, job.id());
    require_verdict_current(ticket, job.ask);
    apply(tx, ticket.id, event::Answered{});
    const auto asked = ticket.get<Question>();
    if (!asked.secret.empty() && !text.empty())
      fail("a secret is never stored; export {} where billhook runs, and answer without -m", asked.secret);
    if (!asked.secret.empty()) text = fmt::format("{} is now set in your environment. Never print it.", asked.secret);
    if (trim(text).empty()) fail("the answer is empty; give it with -m");
    const auto has_digit = [](const std::string& choice) {
      return choice.find_first_of("0123456789") != std::string::npos;
    };
    if (const auto pick = author.empty() ? 0 : parse_integer(trim(text)).value_or(0);
        pick >= 1 && pick <= std::ssize(asked.choices) && std::ranges::none_of(asked.choices, has_digit))
      text = asked.choices.at(static_cast<std::size_t>(pick - 1));
    if (!asked.tools.empty() && lower(trim(text)) == "allow") {
      auto allowed = ticket.get<result::Allowed>();
      allowed.tools.insert(allowed.tools.end(), asked.tools.begin(), asked.tools.end());
      store_result(tx, ticket.id, allowed);
    }
    auto note = job.note("answer", text);
    if (!author.empty()) note.author = author;
    note_upward(tx, ticket, note);
  });
  return {{"text", text}};
}

}  // namespace billhook::ticket
