#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "sim/check/model/table_in_force.h"
#include "sim/check/record/query_record.h"

namespace cuvee::sim::check {

/// An answer, with the settings of its broker and its table.
struct SettingsCase {
  const AnswerCase& answer;
  const QueryRecord& query;
  const BrokerSettings& keys;
  std::optional<TableInForce> table;

  [[nodiscard]] bool is_multi_stage() const { return answer.intent.is_true("useMultistageEngine"); }
  /// Gives nothing for an option that is not set, or is no number.
  [[nodiscard]] std::optional<std::int64_t> number_option(std::string_view name) const;
  /// An option that is true or false, or else what the broker's key says.
  [[nodiscard]] bool switch_option(std::string_view name, std::string_view key) const;
};

/// Checks the `settings` invariant: each option, table setting and broker key does what
/// docs/settings.md says, in the order of precedence given there. The checks look at what a setting
/// does to the requests and to the form of the response. Its effect on rows is for the model.
class SettingsCheck {
 public:
  /// The records must outlive this object.
  explicit SettingsCheck(const CurrentRecords& records) : records_(records) {}

  /// A broker may avoid a server from then on, so its choice of replicas is no longer checked.
  void on_trouble() { has_had_trouble_ = true; }
  void on_end(const QueryRecord& query);
  [[nodiscard]] std::optional<std::string> on_answer(const AnswerCase& answer,
                                                     const QueryRecord& query);

 private:
  /// The server that a query with fixed replicas has asked for each segment.
  struct FixedChoice {
    Instant since;
    std::map<std::pair<std::string, std::string>, std::string> servers;  ///< By table and segment.
  };

  [[nodiscard]] std::optional<std::string> check_fixed_replicas(const SettingsCase& run);

  const CurrentRecords& records_;
  bool has_had_trouble_ = false;
  std::map<std::pair<std::string, std::string>, FixedChoice> choices_;  ///< By broker and cluster.
};

/// Checks the settings that rewrite a single-stage query: its aggregates and expressions.
[[nodiscard]] std::optional<std::string> check_rewrites(const SettingsCase& run);

/// Checks that no request is for a segment or a shard that its filter rules out.
[[nodiscard]] std::optional<std::string> check_pruning_done(const SettingsCase& run,
                                                            const CurrentRecords& records);

/// Gives a model that has no LIMIT the one that the broker adds to its single-stage query.
void add_default_limit(const BrokerSettings& keys, const Intent& intent, ClientQuery& question);

}  // namespace cuvee::sim::check
