#include "broker/engine/quotas.h"

#include <fmt/core.h>

#include <optional>

#include "broker/base/containers.h"
#include "broker/base/probe.h"

namespace cuvee {
namespace {

constexpr Duration bucket_sweep_interval = 1min;
/// Clients make up applications' names. Past either bound, those that are left share a bucket.
constexpr std::size_t buckets_max = 65536;
constexpr std::size_t bucket_key_size_max = 256;
constexpr double query_rate_max = 1e12;

std::optional<double> database_rate(const ClusterSnapshot& cluster, std::string_view database) {
  if (const auto own = cluster.databases.find(database); own && own->quota.queries_per_second) {
    return own->quota.queries_per_second;
  }
  const auto common = find_value(*cluster.config, "databaseMaxQueriesPerSecond");
  const double rate = parse_query_rate(common.value_or("")).value_or(0);
  return rate > 0 ? std::optional(std::min(rate, query_rate_max)) : std::nullopt;
}

}  // namespace

double Quotas::Bucket::permits_at(Instant now) const {
  return std::min(capacity(),
                  permits + std::chrono::duration<double>(now - updated).count() * share);
}

QueryStatus Quotas::admit(RunningQuery& query, const ClusterSnapshotPtr& cluster,
                          const NamedTable& table, Instant now) {
  std::vector<Limit> limits;
  if (query.tables.empty()) {
    if (auto limit =
            query.application ? application_limit(cluster, *query.application) : std::nullopt) {
      limits.push_back(*std::move(limit));
    }
    // As the cluster spells it, so that no other spelling has a quota of its own.
    query.database = database_of(table.name);
    if (const std::optional<double> rate = database_rate(*cluster, query.database)) {
      const std::string subject = "database: " + query.database;
      limits.push_back(
          {subject, subject, *rate / static_cast<double>(count_live_brokers(cluster))});
    }
  }
  query.tables.insert(table.name);
  for (Limit& limit : table_limits(*cluster, table)) {
    if (query.quotas_met.insert(limit.key).second) {
      limits.push_back(std::move(limit));
    }
  }

  if (now - swept_ > bucket_sweep_interval) {
    swept_ = now;
    std::erase_if(buckets_, [now](const auto& entry) {
      return entry.second.permits_at(now) >= entry.second.capacity();
    });
  }
  for (const Limit& limit : limits) {
    if (refilled(limit, now).permits < 1) {
      CUVEE_PROBE("quota.exceeded");
      return named_error(ErrorCode::too_many_requests,
                         fmt::format("Request {}: {} exceeds query quota for {}", query.id,
                                     query.sql, limit.subject));
    }
  }
  for (const Limit& limit : limits) {
    buckets_.at(limit.key).permits -= 1;
  }
  return {};
}

std::vector<Quotas::Limit> Quotas::table_limits(const ClusterSnapshot& cluster,
                                                const NamedTable& table) const {
  std::vector<Limit> limits;
  const auto add = [&](const std::string& name, const Quota& quota) {
    if (!quota.queries_per_second) {
      return;
    }
    double brokers = 1;
    if (const auto serving = cluster.brokers->partitions.find(name);
        serving != cluster.brokers->partitions.end()) {
      for (const auto& [id, state] : serving->second) {
        brokers += id != broker_id_ && is_serving(state) && cluster.live_instances.find(id) ? 1 : 0;
      }
    }
    limits.push_back({name, "table: " + table.name, *quota.queries_per_second / brokers});
  };
  if (table.logical) {
    add(table.name, table.logical->config.quota);
  }
  for (const TableSnapshotPtr& half : table.physical) {
    if (half->config) {
      add(half->name, half->config->quota);
    }
  }
  return limits;
}

std::optional<Quotas::Limit> Quotas::application_limit(const ClusterSnapshotPtr& cluster,
                                                       const std::string& application) {
  const double rate = cluster->applications->rate_of(application, *cluster->config).value_or(0);
  if (rate <= 0) {
    return std::nullopt;
  }
  const std::string subject = "application: " + application;
  const std::string key = subject.substr(0, bucket_key_size_max);
  const bool has_room = buckets_.size() < buckets_max || buckets_.contains(key) ||
                        cluster->applications->rates.contains(application);
  return Limit{has_room ? key : "other applications", subject,
               std::min(rate, query_rate_max) / static_cast<double>(count_live_brokers(cluster))};
}

std::size_t Quotas::count_live_brokers(const ClusterSnapshotPtr& cluster) {
  if (counted_in_.lock() != cluster) {
    counted_in_ = cluster;
    live_brokers_ =
        1 + std::ranges::count_if(cluster->live_instances.all(), [&](const auto& live) {
          return instance_type_of(live.first) == InstanceType::broker && live.first != broker_id_;
        });
  }
  return live_brokers_;
}

Quotas::Bucket& Quotas::refilled(const Limit& limit, Instant now) {
  const auto [entry, is_new] = buckets_.try_emplace(limit.key);
  Bucket& bucket = entry->second;
  bucket.share = limit.share;
  bucket.permits = is_new ? bucket.capacity() : bucket.permits_at(now);
  bucket.updated = now;
  return bucket;
}

}  // namespace cuvee
