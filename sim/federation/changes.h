#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/federation/client.h"

// Changes to a federation's data. Each ends when every running replica serves the change and every
// broker in reach routes to it. The value is the controller's last reply, which may be a refusal.

namespace cuvee::sim {

inline constexpr Duration settle_time_max = 60s;

using SegmentBlob = std::shared_ptr<const std::string>;

/// The load's rows as a segment of its table.
[[nodiscard]] Result<SegmentBlob> build_segment(Federation& federation, const LoadStep& load);
/// The step, whose rows may be many, must outlive the task.
Task<Reply> load_segment(Federation& federation, const LoadStep& load, SegmentBlob blob);
Task<Reply> rebalance_table(Federation& federation, RebalanceStep rebalance);
/// Writes the znode behind everybody's back, and gives the news time to travel.
Task<Status> plant_znode(Federation& federation, ZnodeStep znode);

/// The tables, with their types, that an `offline` names.
[[nodiscard]] std::vector<std::string> tables_under(const Fault& offline);
/// If the fault is an `offline`, waits until the brokers that can learn of it have.
Task<> await_offline(Federation& federation, Fault fault);

}  // namespace cuvee::sim
