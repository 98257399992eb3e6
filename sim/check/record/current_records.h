#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/helix/record.h"
#include "broker/runtime/event.h"
#include "sim/check/record/facts.h"
#include "sim/check/record/timeline.h"

namespace cuvee::sim::check {

/// The records that each cluster's ZooKeeper holds now, and whether a broker must know them. A
/// check that needs a broker's exact picture of a cluster asks is_known() first. Records are
/// decoded only when a check reads them.
class CurrentRecords {
 public:
  /// The topology must outlive this object.
  explicit CurrentRecords(const Topology& topology) : topology_(topology) {}

  void on_znode(std::string_view cluster, std::string_view path, const std::string* data,
                Instant now);
  void on_faults(const std::vector<FaultEffect>& in_force, Instant now);
  void on_mark(std::string_view node, const Event& event, Instant now);

  /// Whether the broker has known the cluster just as it is now, ever since `since`. The cluster
  /// must not have changed, and nothing may have disturbed the broker or the cluster's ZooKeeper.
  [[nodiscard]] bool is_known(std::string_view broker, std::string_view cluster,
                              Instant since) const;

  /// The names of the znodes in a folder, such as "IDEALSTATES".
  [[nodiscard]] std::vector<std::string> children(std::string_view cluster,
                                                  std::string_view folder) const;
  /// Null if there is no such znode.
  [[nodiscard]] const std::string* find(std::string_view cluster, std::string_view path) const;
  /// Fails for a record that cannot be read. A missing one reads as `when_absent`, and fails if
  /// that is not given.
  template <class Model>
  [[nodiscard]] Result<Model> read(std::string_view cluster, std::string_view path,
                                   std::optional<Model> when_absent = std::nullopt) const {
    const std::string* data = find(cluster, path);
    if (data == nullptr && when_absent) {
      return *std::move(when_absent);
    }
    return decode_as<Model>(data != nullptr ? *data : std::string_view());
  }

 private:
  struct Cluster {
    StringMap znodes;
    Instant changed = always;
  };

  const Topology& topology_;
  NameMap<Cluster> clusters_;
  /// When each node was last disturbed, or `never` while it still is.
  NameMap<Instant> disturbed_until_;
  Instant last_outage_ = always;  ///< The last fault that was over at once, on whichever node.
};

}  // namespace cuvee::sim::check
