#pragma once
// Deciding which of several changes can land together, in as few gate runs as may be.
#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

namespace billhook::land {

/// What the queue can do with changes, which it knows only by number. A `State` is a commit.
template <class State>
struct Trials {
  /// The change on top of `onto`; nothing if it does not go there. `blamed` says that `onto` will land, so a refusal is
  /// final.
  std::function<std::optional<State>(std::size_t change, const State& onto, bool blamed)> apply;
  /// Whether `state`, which has `changes` in it, passes the gate.
  std::function<bool(const State& state, const std::vector<std::size_t>& changes)> passes;
  /// The change fails on top of `ground`, which is the start or has passed, in the state `failed`.
  std::function<void(std::size_t change, const State& ground, const State& failed)> blame;
};

template <class State>
struct Accepted {
  std::size_t change;
  State before;
  State after;
};

/// The changes that may land, in order. The last one's `after` has passed. They are tried all together, and a failure
/// is bisected to a change that fails on top of something that passed.
template <class State>
std::vector<Accepted<State>> select(std::size_t count, const State& start, const Trials<State>& trials) {
  std::vector<Accepted<State>> stack;
  std::vector<std::size_t> pending(count);
  std::iota(pending.begin(), pending.end(), 0);
  const auto passes = [&](std::size_t size) {
    std::vector<std::size_t> changes(size);
    for (std::size_t i = 0; i < size; ++i) changes[i] = stack[i].change;
    return trials.passes(stack[size - 1].after, changes);
  };
  while (!pending.empty()) {
    auto good = stack.size();
    std::vector<std::size_t> later;
    for (const auto change : pending) {
      const auto onto = stack.empty() ? start : stack.back().after;
      if (const auto state = trials.apply(change, onto, stack.size() == good)) {
        stack.push_back({change, onto, *state});
      } else if (stack.size() > good) {
        later.push_back(change);  // What it ran into may yet be thrown out.
      }
    }
    if (auto bad = stack.size(); bad > good && !passes(bad)) {
      while (bad - good > 1) {
        const auto middle = (good + bad) / 2;
        (passes(middle) ? good : bad) = middle;
      }
      trials.blame(stack[good].change, stack[good].before, stack[good].after);
      for (auto i = bad; i < stack.size(); ++i) later.push_back(stack[i].change);
      stack.erase(stack.begin() + static_cast<std::ptrdiff_t>(good), stack.end());
    }
    std::ranges::sort(later);
    pending = std::move(later);
  }
  return stack;
}

}  // namespace billhook::land
