#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "sim/format/readers/known_tables.h"
#include "sim/format/readers/table_reader.h"
#include "sim/format/step.h"
#include "sim/format/yaml/yaml.h"

namespace cuvee::sim {

/// Reads what steps do, one after another, and checks the nodes, tables and segments that they
/// name.
class ActionReader {
 public:
  /// The scenario's clusters and tables must have been read already.
  ActionReader(const Scenario& scenario, ReaderHooks hooks)
      : hooks_(hooks),
        roster_(roster_of(scenario)),
        tables_(scenario),
        defaults_(scenario.defaults) {}

  [[nodiscard]] Read<QueryStep> read_defaults(const Yaml& map) const;
  [[nodiscard]] Read<Fault> read_fault_text(const Yaml& text) const;

  [[nodiscard]] KnownTables& tables() { return tables_; }

  // Each of these functions takes the step's map, whose keys have been checked.
  [[nodiscard]] Read<Step::Action> read_query(const Yaml& step);
  [[nodiscard]] Read<Step::Action> read_await(const Yaml& step);
  [[nodiscard]] Read<Step::Action> read_http(const Yaml& step);
  [[nodiscard]] Read<Step::Action> read_load(const Yaml& step);
  [[nodiscard]] Read<Step::Action> read_rebalance(const Yaml& step);
  [[nodiscard]] Read<Step::Action> read_znode(const Yaml& step);
  [[nodiscard]] Read<Step::Action> read_fault(const Yaml& step);
  [[nodiscard]] Read<Step::Action> read_wait(const Yaml& step);
  [[nodiscard]] Read<Step::Action> read_log(const Yaml& step);

 private:
  using Path = std::pair<std::string, std::string>;

  /// Reads `at`, `database` and `options`.
  Read<> read_query_settings(const Yaml& map, QueryStep& query) const;
  Read<std::string> read_node(const Yaml& name, std::initializer_list<Role> roles,
                              std::string_view wanted) const;
  Read<std::string> read_server(const Yaml& name, const std::string& cluster) const;
  /// A step that names no node needs a broker in the first cluster.
  Read<> check_default_node(const std::string& node, const Yaml& step) const;
  /// Reads "CLUSTER/REST". `rest` names the second part in a message.
  Read<Path> read_in_cluster(const Yaml& value, std::string_view rest) const;
  Read<Path> read_table_path(const Yaml& value) const;
  Read<> read_segments(const Yaml& step, LoadStep& load) const;

  ReaderHooks hooks_;
  Roster roster_;
  KnownTables tables_;
  QueryStep defaults_;
};

/// The expectation keys that a step with this action may have, on itself or on its `await`.
[[nodiscard]] std::vector<std::string> expectation_keys(const Step::Action& action);
/// Reads the step's expectations into `expected`, replacing those that are there under the same
/// keys.
[[nodiscard]] Read<> read_expectation(const Yaml& step, const Step::Action& action,
                                      Expectation& expected);

}  // namespace cuvee::sim
