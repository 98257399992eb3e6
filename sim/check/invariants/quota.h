#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/helix/record.h"
#include "sim/check/record/fault_history.h"
#include "sim/check/record/history.h"
#include "sim/check/record/query_record.h"

namespace cuvee::sim::check {

/// Checks the `quota` invariant. It counts what each broker admits, and holds that to the
/// rates of the history. A query counts as admitted if a server was asked
/// for it.
class QuotaCheck {
 public:
  /// The arguments must outlive this object.
  QuotaCheck(const Topology& topology, const History& history, const FaultHistory& faults)
      : topology_(topology), history_(history), faults_(faults) {}

  /// A broker that starts again has forgotten what it admitted.
  void on_start(std::string_view broker);
  [[nodiscard]] std::optional<std::string> on_end(const QueryRecord& query);
  /// The records that now set a rate, as they would be without it.
  [[nodiscard]] std::vector<ZnodeWrite> lifts() const;

 private:
  struct Admission {
    Instant earliest;
    Instant latest;
  };

  [[nodiscard]] std::optional<std::string> admit(const std::string& broker,
                                                 const RateHistory::Subject& subject,
                                                 Admission admission);

  const Topology& topology_;
  const History& history_;
  const FaultHistory& faults_;
  /// By broker and subject, earliest first.
  NameMap<std::map<RateHistory::Subject, std::deque<Admission>>> admissions_;
};

}  // namespace cuvee::sim::check
