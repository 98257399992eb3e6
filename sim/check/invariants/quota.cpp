#include "sim/check/invariants/quota.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/table_config.h"

namespace cuvee::sim::check {
namespace {

constexpr std::string_view database_records = "PROPERTYSTORE/CONFIGS/DATABASE/";
constexpr std::string_view table_records = "PROPERTYSTORE/CONFIGS/TABLE/";
constexpr std::string_view logical_records = "PROPERTYSTORE/LOGICAL/TABLE/";
constexpr std::string_view live_records = "LIVEINSTANCES/";
constexpr std::size_t admissions_kept_max = 256;

std::optional<double> rate_set_in(const Record& record) {
  if (record.text("quota").empty()) {
    return std::nullopt;
  }
  const Result<Json> json = parse_json(record.text("quota"));
  const Result<Quota> quota = json ? Quota::from_json(*json) : json.error();
  return quota ? quota->queries_per_second : std::nullopt;
}

NameMap<std::set<std::string>> read_serving_brokers(const std::string* data) {
  NameMap<std::set<std::string>> serving;
  if (const auto view = decode_as<ResourceState>(data != nullptr ? *data : std::string_view())) {
    for (const auto& [table, brokers] : view->partitions) {
      for (const auto& [id, state] : brokers) {
        if (state == ReplicaState::online) {
          serving[table].insert(id);
        }
      }
    }
  }
  return serving;
}

}  // namespace

void QuotaCheck::on_znode(std::string_view cluster_name, std::string_view path,
                          const std::string* data, Instant now) {
  Cluster& cluster = clusters_[std::string(cluster_name)];
  if (path.starts_with(live_records) && path.substr(live_records.size()).starts_with("Broker_")) {
    Ids live = cluster.live_brokers.latest();
    const std::string id(path.substr(live_records.size()));
    live.erase(id);
    if (data != nullptr && decode_record(*data)) {
      live.insert(id);
    }
    cluster.live_brokers.set(now, std::move(live));
  } else if (path == "EXTERNALVIEW/brokerResource") {
    cluster.serving_brokers.set(now, read_serving_brokers(data));
  } else if (path.starts_with(database_records) || path.starts_with(table_records) ||
             path.starts_with(logical_records)) {
    const bool may_set_one =
        data != nullptr && data->find("maxQueriesPerSecond") != std::string::npos;
    Result<Record> record = may_set_one ? decode_record(*data) : Record();
    const std::optional<double> rate = record ? rate_set_in(*record) : std::nullopt;
    if (rate || cluster.rates.contains(path)) {
      cluster.rates[std::string(path)].set(now, rate);
    }
    if (rate) {
      record->simple_fields.erase("quota");
      cluster.lifted[std::string(path)] = encode_record(*record);
    } else if (cluster.lifted.contains(path) && (data == nullptr || decode_record(*data))) {
      cluster.lifted.erase(std::string(path));
    }
  }
}

void QuotaCheck::on_start(std::string_view broker) { admissions_.erase(std::string(broker)); }

std::optional<std::string> QuotaCheck::on_end(const QueryRecord& query) {
  const std::deque<Exchange>& exchanges = *query.exchanges;
  if (exchanges.empty()) {
    return std::nullopt;
  }
  const std::string& cluster = topology_.brokers.at(query.broker).cluster;
  std::set<std::string> paths = {
      fmt::format("{}{}", database_records, database_of(exchanges.front().table)),
      fmt::format("{}{}", logical_records, query.intent.full_table())};
  for (const Exchange& exchange : exchanges) {
    if (exchange.cluster == cluster &&
        equals_ignoring_case(raw_table_name(exchange.table),
                             raw_table_name(query.intent.full_table()))) {
      paths.insert(fmt::format("{}{}", table_records, exchange.table));
    }
  }
  std::optional<std::string> excess;
  for (const std::string& path : paths) {
    if (clusters_[cluster].rates.contains(path)) {
      excess = std::max(excess, admit(query.broker, path, {query.began, exchanges.front().sent}));
    }
  }
  return excess;
}

std::optional<std::string> QuotaCheck::admit(const std::string& broker, const std::string& path,
                                             Admission admission) {
  std::deque<Admission>& known = admissions_[broker][path];
  known.insert(std::ranges::upper_bound(known, admission.earliest, {}, &Admission::earliest),
               admission);
  if (known.size() > admissions_kept_max) {
    known.pop_front();
  }
  const Cluster& cluster = clusters_.at(topology_.brokers.at(broker).cluster);
  int count = 0;
  for (auto first = known.rbegin(); first != known.rend(); ++first) {
    if (first->latest > admission.latest) {
      continue;
    }
    ++count;
    const Instant seen = faults_.last_settled(first->earliest) - topology_.news_time();
    const std::optional<double> share = largest_share(cluster, path, seen, admission.latest);
    if (!share) {
      break;
    }
    const Duration span = admission.latest - first->earliest;
    if (count >
        *share * std::chrono::duration<double>(span).count() + std::max(*share, 1.0) + 1e-6) {
      return fmt::format("{} admitted {} queries on {} in {}, and its share is {:g} a second",
                         broker, count, path.substr(path.rfind('/') + 1), to_string(span), *share);
    }
  }
  return std::nullopt;
}

std::optional<double> QuotaCheck::largest_share(const Cluster& cluster, const std::string& path,
                                                Instant from, Instant until) {
  double rate = 0;
  for (const auto& period : cluster.rates.at(path).during(from, until)) {
    if (!period.value) {
      return std::nullopt;
    }
    rate = std::max(rate, *period.value);
  }
  const auto lives = cluster.live_brokers.during(from, until);
  const auto views = cluster.serving_brokers.during(from, until);
  const std::string table = path.substr(path.rfind('/') + 1);
  const auto shares_throughout = [&](const std::string& id) {
    return std::ranges::all_of(lives, [&](const auto& live) { return live.value.contains(id); }) &&
           (path.starts_with(database_records) || std::ranges::all_of(views, [&](const auto& view) {
              return view.value.contains(table) && view.value.at(table).contains(id);
            }));
  };
  const auto brokers = std::ranges::count_if(lives.front().value, shares_throughout);
  return rate / std::max(static_cast<double>(brokers), 1.0);
}

std::vector<ZnodeWrite> QuotaCheck::lifts() const {
  std::vector<ZnodeWrite> writes;
  for (const auto& [name, cluster] : clusters_) {
    for (const auto& [path, data] : cluster.lifted) {
      writes.push_back({name, path, data});
    }
  }
  return writes;
}

}  // namespace cuvee::sim::check
