#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "broker/engine/running_query.h"
#include "broker/routing/table_lookup.h"

namespace cuvee {

/// This broker's share of the query-rate quotas of its own cluster. In any t seconds it admits at
/// most share * t + max(1, share) queries.
class Quotas {
 public:
  explicit Quotas(std::string broker_id) : broker_id_(std::move(broker_id)) {}

  /// Counts the query against that table, its database and its application, once each however
  /// often it is called, and notes the first two in the query. Fails with 429, and then counts
  /// against none.
  QueryStatus admit(RunningQuery& query, const ClusterSnapshotPtr& cluster, const NamedTable& table,
                    Instant now);

 private:
  struct Bucket {
    double share = 0;  ///< Queries a second.
    double permits = 0;
    Instant updated;

    [[nodiscard]] double capacity() const { return std::max(share, 1.0); }
    [[nodiscard]] double permits_at(Instant now) const;
  };

  struct Limit {
    std::string key;      ///< Of its bucket.
    std::string subject;  ///< Such as "database: shop".
    double share = 0;
  };

  [[nodiscard]] std::vector<Limit> table_limits(const ClusterSnapshot& cluster,
                                                const NamedTable& table) const;
  [[nodiscard]] std::optional<Limit> application_limit(const ClusterSnapshotPtr& cluster,
                                                       const std::string& application);
  [[nodiscard]] std::size_t count_live_brokers(const ClusterSnapshotPtr& cluster);
  Bucket& refilled(const Limit& limit, Instant now);

  std::string broker_id_;
  std::map<std::string, Bucket> buckets_;  ///< A missing one is full.
  Instant swept_;
  std::weak_ptr<const ClusterSnapshot> counted_in_;
  std::size_t live_brokers_ = 1;
};

}  // namespace cuvee
