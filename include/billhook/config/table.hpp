#pragma once
#define TOML_ENABLE_FORMATTERS 0
#include <map>
#include <toml++/toml.h>
#include <billhook/core/id.hpp>
#include <billhook/core/money.hpp>
#include <billhook/core/time.hpp>

namespace billhook::config {

/// Reads one TOML table into typed fields, and refuses the keys that nobody asked for.
class Table {
 public:
  /// Calls `fill(table)` for a file's top table, then checks for unknown keys. It is called for an empty table first.
  static void read(const toml::table& source, const std::string& file, const auto& fill) {
    const toml::table empty;
    Table model(empty, file, "", {});
    fill(model);
    Table(source, file, "", model.fields_).read_with(fill);
  }

  /// Sets `target` if the key is there, then lets `check` fail for it.
  void field(const std::string& key, auto& target, const std::function<void()>& check = {}) {
    fields_.push_back(key);
    with(key, [&](const toml::node& node) {
      convert(node, target);
      if (check) check();
    });
  }

  void require(const Strings& keys) const {
    for (const auto& key : keys) {
      if (!source_.contains(key))
        fail("{}:{}: [{}] lacks '{}'; add it", file_, source_.source().begin.line, name_, key);
    }
  }

  void section(const std::string& key, const auto& fill) {
    const toml::table* inner = nullptr;
    with(key, [&](const toml::node& node) { inner = &as_table(node); });
    if (inner != nullptr) Table(*inner, file_, full(key), top_fields_).read_with(fill);
  }

  bool has_section(const std::string& key) const { return source_[key].is_table(); }

  /// Calls `fill(table)` for each [[KEY]], in order. Says whether the key is there.
  bool list(const std::string& key, const auto& fill) {
    const toml::array* items = nullptr;
    with(key, [&](const toml::node& node) {
      if (!node.is_array_of_tables()) fail("give each a heading in double brackets, [[{}]]", full(key));
      items = node.as_array();
    });
    if (items == nullptr) return false;
    for (const auto& item : *items) Table(as_table(item), file_, full(key), top_fields_).read_with(fill);
    return true;
  }

  /// Calls `fill(name, table)` for each [KEY.NAME].
  void sections(const std::string& key, const auto& fill) {
    section(key, [&](Table& outer) {
      for (const auto& entry : outer.source_) {
        const std::string name(entry.first.str());
        outer.section(name, [&](Table& inner) { fill(name, inner); });
      }
    });
  }

 private:
  Table(const toml::table& source, const std::string& file, std::string name, Strings top_fields)
      : source_(source), file_(file), name_(std::move(name)), top_fields_(std::move(top_fields)) {}

  void read_with(const auto& fill) {
    fill(*this);
    for (const auto& [key, node] : source_) {
      if (contains(known_, key.str())) continue;
      fail("{}:{}: unknown key '{}'; {}", file_, key.source().begin.line, full(key.str()),
           contains(top_fields_, key.str()) ? fmt::format("{} belongs above the first [table]", key.str())
                                            : fmt::format("did you mean '{}'?", full(nearest(key.str(), known_))));
    }
  }

  std::string full(std::string_view key) const {
    return name_.empty() ? std::string(key) : fmt::format("{}.{}", name_, key);
  }

  void with(const std::string& key, const auto& use) {
    known_.push_back(key);
    const auto* node = source_.get(key);
    if (node == nullptr) return;
    try {
      use(*node);
    } catch (const Trouble& error) {
      fail("{}:{}: {}: {}", file_, node->source().begin.line, full(key), error.what());
    }
  }

  static const toml::table& as_table(const toml::node& node) {
    if (!node.is_table()) fail("this is a table; give it a [heading] and put its keys below");
    return *node.as_table();
  }

  template <class T>
  static T exactly(const toml::node& node, std::string_view wanted) {
    const auto value = node.value_exact<T>();
    if (!value) fail("give {}", wanted);
    return *value;
  }

  static void convert(const toml::node& node, std::string& target) {
    target = exactly<std::string>(node, "a string in quotes");
  }
  static void convert(const toml::node& node, bool& target) {
    target = exactly<bool>(node, "true or false, without quotes");
  }

  static void convert(const toml::node& node, std::int64_t& target) {
    target = exactly<std::int64_t>(node, "a whole number, without quotes");
    if (target < 0) fail("give 0 or more");
  }

  static void convert(const toml::node& node, Money& target) {
    target = node.is_number() ? to_money(node.value_or(-1.0))
                              : parse_money(exactly<std::string>(node, "dollars, like 2.50"));
  }

  static void convert(const toml::node& node, Duration& target) {
    target = parse_duration(node.is_integer() ? std::to_string(node.value_or(std::int64_t{}))
                                              : exactly<std::string>(node, "a duration, like \"30m\""));
  }

  /// One string stands for a list of one.
  static void convert(const toml::node& node, Strings& target) {
    target.clear();
    if (!node.is_array()) return convert(node, target.emplace_back());
    for (const auto& item : *node.as_array()) convert(item, target.emplace_back());
  }

  static void convert(const toml::node& node, std::map<std::string, std::string>& target) {
    for (const auto& [key, value] : as_table(node)) convert(value, target[std::string(key.str())]);
  }

  template <class T>
  static void convert(const toml::node& node, std::optional<T>& target) {
    convert(node, target.emplace());
  }

  const toml::table& source_;
  const std::string& file_;
  std::string name_;
  Strings top_fields_;
  Strings known_;
  Strings fields_;  ///< Those of `known_` that are no tables.
};

}  // namespace billhook::config
