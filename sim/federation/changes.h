#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/federation/client.h"

// Changes to a federation's data. Each task ends when every running replica serves the change and
// every reachable broker routes to it. It gives the controller's last reply, which may be a
// refusal.

namespace cuvee::sim {

inline constexpr Duration settle_time_max = 60s;

using SegmentBlob = std::shared_ptr<const std::string>;

/// Encodes the load's rows as a segment of its table.
[[nodiscard]] Result<SegmentBlob> build_segment(Federation& federation, const LoadStep& load);
/// The step, whose rows may be many, must outlive the task.
Task<HttpResult> load_segment(Federation& federation, const LoadStep& load, SegmentBlob blob);
Task<HttpResult> rebalance_table(Federation& federation, RebalanceStep rebalance);
/// Writes the znode directly, without the controller, and waits until watchers can have read it.
Task<Status> write_znode(Federation& federation, ZnodeStep znode);

/// The tables, with their types, that an `offline` names.
[[nodiscard]] std::vector<std::string> tables_under(const Fault& offline);
/// If the fault is an `offline`, waits until every broker that can learn of it has done so.
Task<> await_offline(Federation& federation, Fault fault);

}  // namespace cuvee::sim
