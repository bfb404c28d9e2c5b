#pragma once
// One run of one agent, as its keeper sees it: reserve, watch, meter, judge.
#include <billhook/agent/choose.hpp>
#include <billhook/agent/escape.hpp>
#include <billhook/agent/metering.hpp>
#include <billhook/agent/prompt.hpp>
#include <billhook/config/tools.hpp>
#include <billhook/sandbox/sandbox.hpp>
#include <billhook/store/events_table.hpp>
#include <billhook/ticket/files.hpp>
#include <billhook/worktree/base.hpp>
#include <billhook/worktree/own.hpp>
#include <billhook/worktree/run.hpp>

namespace billhook::agent {

constexpr HaltCode failed{"agent-failed", Kind::again, "the agent reported a failure, or ended without a result"};
constexpr HaltCode rate_limited{"rate-limited", Kind::later,
                                "the provider is refusing or failing; the agent is paused"};
constexpr HaltCode auth{"auth", Kind::later, "the agent's login or credit has run out; the agent is paused"};

/// How long an engine may linger after its result.
constexpr Duration result_grace = 2s;

class Runner {
 public:
  /// `view` and `meter` are null if the run has none. `run_dir` is for its socket and its inbox.
  Runner(const Job& job, const worktree::Worktree& worktree, const Choice& choice, const sys::Keeper& keeper,
         const sandbox::View* view, const meter::Process* meter, fs::path run_dir)
      : job_(job),
        project_(job.project),
        worktree_(worktree),
        choice_(choice),
        keeper_(keeper),
        view_(view),
        meter_(meter),
        run_dir_(std::move(run_dir)),
        books_(project_) {
    if (view_ == nullptr) unconfined_.emplace(project_, worktree_, keeper_.mark());
  }

  result::Agent run() {
    reserve();
    metering_.emplace(*account_, meter_);
    sys::progress(fmt::format("{}: {} starts, with {} to spend", job_.id(), choice_.name, account_->run().reserved));
    if (const auto own = job_.ticket.find<result::Conversation>(); own && !conversation())
      sys::say(fmt::format("{}: {} cannot go on from a conversation with {}, so it begins anew", job_.id(),
                           choice_.name, own->engine));
    std::optional<Halt> halt;
    project_.holds_hooks = true;
    project_.db.driver().on_stall = sys::Keeper::freeze;  // The agent spends nothing while the store cannot see it.
    try {
      halt = judge(converse(prompt_for(job_, account_->run().reserved)));
      // What a person said, and the CLI could not take while it ran, resumes the conversation.
      for (std::string said; !halt && !(said = take_unheard()).empty();)
        halt = judge(converse(account_->run().session.empty() ? prompt_for(job_, account_->run().reserved) : said));
    } catch (const std::exception& error) {
      halt = Halt(trouble, error.what());
    }
    project_.holds_hooks = false;
    project_.transact([&](Transaction& tx) {
      account_->close(!halt ? "ok" : halt->is(ticket::claim_lost) && revoked_ ? "stopped" : halt->code);
      if (halt && halt->is(escaped)) ticket::store_result(tx, job_.id(), result::Escaped{});
      if (const auto changed = unconfined_ ? unconfined_->changed() : Strings{}; !changed.empty()) {
        const auto text =
            fmt::format("The repository's {} changed while the agent ran. Unless you did that, look at it.",
                        fmt::join(changed, " and "));
        sys::say(fmt::format("{}: {}", job_.id(), text));
        ticket::add_note(tx, job_.id(), {.author = "Billhook", .text = text, .source = "agent"});
      }
      ticket::share_file(tx, job_.id(), account_->run().log);
      ticket::step_back(tx, job_.id(), job_.token(), ticket::Holder::keeper);
    });
    if (halt && halt->is(trouble)) throw Trouble(halt->message);
    if (halt) throw std::move(*halt).with_log(account_->run().log).with_result(report());
    return report();
  }

 private:
  void reserve() {
    const auto& agent = choice_.agent;
    job_.write([&](Transaction& tx) {
      account_.emplace(books_, budget::Run{.ticket = job_.id(),
                                           .role = job_.ticket.role,
                                           .agent = choice_.name,
                                           .engine = agent.engine,
                                           .model = agent.model,
                                           .token = job_.token(),
                                           .mark = keeper_.mark(),
                                           .log = project_.new_log(job_.id(), "run.jsonl"),
                                           .subscription = agent.subscription});
      ticket::claim(tx, ticket::load(project_, job_.id()), job_.ask, ticket::Holder::keeper, false);
      if (!project_.config.role(job_.ticket.role).read_only) ticket::set_writer(tx, job_.id());
      // In the sandbox, this is noted when its commits are taken over.
      if (unconfined_ && project_.config.writes(job_.ticket.role) && !job_.ticket.find<result::Unjudged>())
        ticket::store_result(
            tx, job_.id(),
            result::Unjudged{git::read_ref(project_.repo.common, worktree_.ref()).value_or(worktree_.base_sha)});
      if (job_.ticket.find<result::Escaped>())
        worktree::record_change(tx, job_.id(), {});  // The base may have it ungated.
      ticket::erase_result<result::Wish, result::Escaped>(tx, job_.id());
      heard_ = ticket::last_note(project_, job_.id());
    });
  }

  /// The person's, if this agent can go on from it and none has yet.
  std::optional<result::Conversation> conversation() const {
    const auto own = job_.ticket.find<result::Conversation>();
    return own && own->engine == choice_.agent.engine ? own : std::nullopt;
  }

  /// It resumes the last conversation that this agent had about the ticket in this role.
  engine::Request request_for(std::string prompt) {
    const auto& agent = choice_.agent;
    engine::Request request{std::move(prompt),
                            agent.model,
                            agent.effort,
                            "",
                            agent.command,
                            agent.args,
                            std::max(account_->run().outstanding(), Money{1})};
    for (const auto& run : books_.ledger().runs_of(job_.id())) {
      if (run.agent != choice_.name || run.engine != agent.engine || run.role != job_.ticket.role ||
          run.session.empty() || run.machine != project_.db.machine())
        continue;
      request.session_usd = run.charged + (run.session == request.session ? request.session_usd : Money{});
      request.session = run.session;
    }
    if (const auto own = request.session.empty() ? conversation() : std::nullopt) {
      const ticket::LocalCopy kept(project_, own->copy);
      if (!sys::present(kept.path()))
        fail("the conversation {} is not on this machine; run the ticket where it was added", own->id);
      fs::copy_file(kept.path(), run_dir_ / "conversation", fs::copy_options::overwrite_existing);
      request.session = own->id;
      request.adopt = (view_ != nullptr ? sandbox::run_folder : run_dir_) / "conversation";
    }
    if (!config::tools_of(project_.config, job_.ticket.role).empty()) request.mcp = sys::bin_dir() / "billhook-mcp";
    request.repriced = account_->has_own_price(agent.model);
    request.allowed = job_.ticket.get<result::Allowed>().tools;
    request.inbox = (view_ != nullptr ? sandbox::run_folder : run_dir_) / "inbox";
    if (view_ != nullptr) request.prompt = view_->inward(std::move(request.prompt));
    return request;
  }

  /// If the engine is in the sandbox, or lacks the store's password, a way to Billhook's commands is opened too.
  sys::Spawn engine_spawn(int input) const {
    sys::Spawn spawn{
        {choice_.engine}, worktree_.path, choice_.environment(worktree::environment(project_, worktree_)), input, -1,
        errors_.get()};
    auto& env = spawn.env;
    env[meter::guide_variable].reset();
    if (meter_ != nullptr) {
      for (const auto& [name, value] : meter_->env) env[name] = value;
      spawn.argv.insert(spawn.argv.begin(), meter_->prefix.begin(), meter_->prefix.end());
    }
    env["BILLHOOK_RUN"] = account_->run().id.text;
    env["BILLHOOK_TOOLS"] = terminated(config::tools_of(project_.config, job_.ticket.role), ' ');
    env[sys::mark_variable] = keeper_.mark();
    if (unconfined_) env["GIT_REFLOG_ACTION"] = unconfined_->signature();
    if (view_ == nullptr && (!project_.db.is_shared() || sys::env("PGPASSWORD").empty())) return spawn;
    sandbox::open_socket(worktree_.path, run_dir_, env);
    env[sandbox::socket_variable] = run_dir_ / "socket";
    return view_ != nullptr ? view_->confine(spawn) : spawn;
  }

  sys::Ending converse(std::string prompt) {
    const auto request = request_for(std::move(prompt));
    const auto input = sys::memory_file(dump(request) + "\n");
    inbox_ = run_dir_ / "inbox";
    fs::remove(inbox_);
    posted_ = heard_;
    account_->result.reset();
    account_->write({{"type", "prompt"}, {"text", clip(request.prompt, engine::max_event_text)}});

    const auto tick =
        std::min({Duration(5s), project_.config.lease / 4, std::max<Duration>(choice_.agent.idle / 4, 50ms)});
    project_.db.rest();
    const auto ending =
        keeper_.run(engine_spawn(input.get()),
                    {deadline_ - steady_now(), SIGINT, 8s, [&](const std::string& line) { return on_line(line); },
                     [&] { return on_tick(); }, tick, [&] { return metering_->fd(); }, [&] { return on_meter(); }});
    metering_->finish([&] { account_->with_store([&] { look_at_store(); }); });
    return ending;
  }

  bool on_meter() {
    if (!account_->result) account_->last_heard = steady_now();
    metering_->hear();
    project_.db.rest();
    return metering_->may_go_on();
  }

  bool on_line(const std::string& line) {
    const auto event = account_->hear(view_ != nullptr ? view_->outward(line) : line);
    const auto type = text_of(event, "type");
    const auto& run = account_->run();
    if (type == "start") {
      account_->with_store([&] {
        project_.transact([&](Transaction& tx) {
          store::runs::set_session(tx, run.id, run.session, run.model);
          if (conversation()) ticket::erase_result<result::Conversation>(tx, job_.id());
        });
      });
    }
    project_.db.rest();
    if (type == "result") in_time_ = !stopped_for_ && steady_now() < deadline_;
    if (type == "heard") heard_ = std::max(heard_, number_of(event, "n"));
    if (const auto text = text_of(event, "text"); type == "text" && !engine::says_conversation_refused(clip(text, 60)))
      last_words_ = text;
    if (type == "tool")
      sys::progress(
          fmt::format("{}: {} {}", job_.id(), text_of(event, "name"), clip(first_line(text_of(event, "text")), 100)));
    if (const auto& turns = choice_.agent.turns; turns && account_->requests > *turns && !stopped_for_) {
      stopped_for_ =
          Halt(timed_out, fmt::format("{} went past its limit of {}", choice_.name, counted(*turns, "turn")));
    }
    return !stopped_for_ && metering_->may_go_on();
  }

  /// The agent is stopped gently whatever the cause, so that its last usage is still heard.
  bool on_tick() {
    account_->with_store([&] { look_at_store(); });
    metering_->hear();
    project_.db.rest();
    if (account_->result && steady_now() > account_->last_heard + result_grace) return false;
    if (!account_->result && steady_now() > account_->last_heard + choice_.agent.idle && !stopped_for_) {
      stopped_for_ = Halt(timed_out, fmt::format("{} was silent for {}", choice_.name, to_string(choice_.agent.idle)));
    }
    return !stopped_for_ && metering_->may_go_on();
  }

  /// Renews the lease, passes on what was said, and shows other machines the end of the log.
  void look_at_store() {
    try {
      job_.keep_alive();
    } catch (const Halt&) {
      revoked_ = store::events::was_revoked(project_.db, job_.id(), account_->run().started);
      stopped_for_ =
          Halt(ticket::claim_lost, fmt::format("{} was stopped{}; its work is kept", choice_.name,
                                               revoked_ ? " on request" : ", since its claim was taken over"));
    }
    for (const auto& [number, text] : ticket::said_since(project_, job_.id(), posted_)) {
      posted_ = number;
      account_->write({{"type", "said"}, {"text", text}});
      sys::write_all(sys::open_file(inbox_, O_WRONLY | O_CREAT | O_APPEND).get(),
                     dump({{"n", number}, {"text", text}}) + "\n");
    }
    account_->refresh(true);
    if (!stopped_for_ && project_.db.is_shared())
      project_.transact([&](Transaction& tx) { ticket::share_file(tx, job_.id(), account_->run().log); });
  }

  std::string take_unheard() {
    std::string said;
    for (const auto& [number, text] : ticket::said_since(project_, job_.id(), heard_)) {
      heard_ = number;
      said += text + "\n";
    }
    return said;
  }

  std::optional<Halt> judge(const sys::Ending& ending) {
    account_->with_store([&] { account_->refresh(); });
    const auto complaint = sys::masked(first_line(sys::read_from_start(errors_.get())));
    const auto result = account_->result.value_or(
        engine::Result{.message = fmt::format("its engine {} without a result{}{}", ending.exit.text(),
                                              complaint.empty() ? "" : ": ", complaint)});
    if (stopped_for_ && stopped_for_->kind == Kind::skip) return stopped_for_;
    if (account_->cut_off)
      return Halt(trouble, fmt::format("{} was stopped, and its work is kept: {}", choice_.name, *account_->cut_off));
    if (auto halt = unconfined_ ? unconfined_->escape() : std::nullopt) return halt;
    if (account_->over_cap() || result.verdict == engine::Verdict::over_budget) {
      auto limit = account_->limit;
      limit.used += account_->run().charged;
      auto halt = budget::over(limit, job_.id());
      if (account_->ran_out) halt.message = fmt::format("{}: {}", *account_->ran_out, halt.message);
      return halt;
    }
    if (ending.cause == sys::Ending::Cause::interrupt) return Halt(interrupted);
    // An agent may well exit cleanly when it is told to stop; that is no success.
    if (result.verdict == engine::Verdict::ok && in_time_) return std::nullopt;
    if (stopped_for_) return stopped_for_;
    if (ending.cause == sys::Ending::Cause::timeout || result.verdict == engine::Verdict::ok)
      return Halt(timed_out,
                  fmt::format("{} ran past its timeout of {}", choice_.name, to_string(choice_.agent.timeout)));
    if (result.verdict == engine::Verdict::failed)
      return Halt(failed, fmt::format("{} failed: {}", choice_.name, result.message));
    return result.verdict == engine::Verdict::refused ? leave_conversation(result) : pause(result);
  }

  /// Notes how far the work has got, for an agent that goes on without this conversation.
  void leave_word(Transaction& tx, const std::string& why, const std::string& words, const std::string& changes) const {
    const auto text =
        fmt::format("{}. My last words: {}\nNot yet committed:\n{}", why, clip(words, 2000), clip(changes, 2000));
    ticket::add_note(tx, job_.id(), {.author = "the agent " + choice_.name, .text = text, .source = "agent"});
  }

  std::string uncommitted() const { return worktree_.git().observing().attempt({"status", "--short"}).out; }

  /// Resuming it would only be refused again.
  Halt leave_conversation(const engine::Result& result) {
    const auto words = last_words_.empty() ? job_.ticket.get<result::Agent>().summary : last_words_;
    const auto changes = uncommitted();
    project_.transact([&](Transaction& tx) {
      store::runs::clear_sessions(tx, job_.id());
      if (words.empty() && changes.empty()) return;
      leave_word(
          tx, fmt::format("My earlier conversation is gone. `git diff {:.12}` shows its work", worktree_.base_sha.text),
          words, changes);
    });
    return Halt(failed, fmt::format("{} failed: {}", choice_.name, result.message)).as_excused();
  }

  /// Pauses the agent, and leaves word for whichever goes on with the ticket.
  Halt pause(const engine::Result& result) {
    const bool login = result.verdict == engine::Verdict::auth;
    if (login && metering_->was_passed_by())
      account_->warn(fmt::format("it may have taken the meter's stand-in key to its provider; {}", meter::way_out));
    const auto at = project_.db.now();
    const auto until = std::max(result.retry_at.value_or(at + (login ? 1h : 10min)), at + 1s);
    const ticket::Pause pause{"agent:" + choice_.name, until, clip(first_line(result.message), 200)};
    const auto changes = uncommitted();
    project_.transact([&](Transaction& tx) {
      ticket::pause(project_, pause);
      if (account_->tokens != budget::Tokens{} || !changes.empty())
        leave_word(tx, "I was cut off before I finished", last_words_, changes);
    });
    return Halt(login ? auth : rate_limited, pause.text()).until(until);
  }

  result::Agent report() const {
    const auto& run = account_->run();
    const auto said = account_->result.value_or(engine::Result{});
    if (!said.denied.empty())
      sys::say(fmt::format("{}: {} was denied {}", job_.id(), choice_.name, some_of(said.denied)));
    return {run.id,           run.agent,
            run.model,        run.session,
            run.charged,      run.subscription ? "subscription" : "api",
            account_->tokens, said.summary,
            run.log,          account_->estimated,
            said.denied};
  }

  const Job& job_;
  Project& project_;
  const worktree::Worktree& worktree_;
  const Choice& choice_;
  const sys::Keeper& keeper_;
  const sandbox::View* view_;
  const meter::Process* meter_;
  fs::path run_dir_;
  std::optional<Unconfined> unconfined_;
  budget::Books books_;
  std::optional<Account> account_;
  std::optional<Metering> metering_;
  Instant deadline_ = steady_now() + choice_.agent.timeout;
  std::optional<Halt> stopped_for_;
  bool revoked_ = false;  ///< Someone meant to stop it.
  bool in_time_ = false;  ///< The result came before any limit of time or turns.
  std::string last_words_;
  fs::path inbox_;
  std::int64_t posted_ = 0;  ///< The last message that is in the inbox,
  std::int64_t heard_ = 0;   ///< and the last that the agent has had.
  sys::Fd errors_ = sys::memory_file();
};

}  // namespace billhook::agent
