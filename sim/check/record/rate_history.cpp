#include "sim/check/record/rate_history.h"

#include <algorithm>
#include <utility>

#include "broker/helix/resource_state.h"
#include "broker/helix/table_config.h"

namespace cuvee::sim::check {
namespace {

using SubjectKind = RateHistory::Subject::Kind;

constexpr std::pair<std::string_view, SubjectKind> rate_folders[] = {
    {"PROPERTYSTORE/CONFIGS/DATABASE/", SubjectKind::database},
    {"PROPERTYSTORE/CONFIGS/TABLE/", SubjectKind::table},
    {"PROPERTYSTORE/LOGICAL/TABLE/", SubjectKind::logical_table}};

std::optional<double> rate_set_in(const Record& record) {
  if (record.text("quota").empty()) {
    return std::nullopt;
  }
  const Result<Json> json = parse_json(record.text("quota"));
  const Result<Quota> quota = json ? Quota::from_json(*json) : json.error();
  return quota ? quota->queries_per_second : std::nullopt;
}

NameMap<std::set<std::string>> read_serving_brokers(std::string_view data) {
  NameMap<std::set<std::string>> serving;
  if (const auto view = decode_as<ResourceState>(data)) {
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

bool is_shared_by_all_brokers(const RateHistory::Subject& subject) {
  return subject.kind == SubjectKind::database || subject.kind == SubjectKind::application;
}

auto lists_broker(const std::string& table, const std::string& id) {
  return [&](const NameMap<std::set<std::string>>& view) {
    return view.contains(table) && view.at(table).contains(id);
  };
}

}  // namespace

void RateHistory::on_znode(std::string_view path, const std::string* data, Instant now) {
  const std::string_view bytes = data != nullptr ? *data : std::string_view();
  const auto name = [&] { return std::string(path.substr(path.rfind('/') + 1)); };
  if (path.starts_with("LIVEINSTANCES/Broker_")) {
    Ids live = live_brokers_.latest();
    live.erase(name());
    if (decode_record(bytes)) {
      live.insert(name());
    }
    live_brokers_.set(now, std::move(live));
  } else if (path == "EXTERNALVIEW/brokerResource") {
    serving_brokers_.set(now, read_serving_brokers(bytes));
  } else if (path == "PROPERTYSTORE/CONFIGS/CLUSTER/applicationQuotas") {
    if (const auto quotas = decode_as<ApplicationQuotas>(bytes); quotas || data == nullptr) {
      set_applications(quotas ? *quotas : ApplicationQuotas(), now);
    }
  } else if (path.starts_with("CONFIGS/CLUSTER/")) {
    if (const Result<Record> config = decode_record(bytes); config || data == nullptr) {
      cluster_config_.set(now, config ? config->simple_fields : StringMap());
    }
  }
  for (const auto& [folder, kind] : rate_folders) {
    if (path.starts_with(folder)) {
      on_rate_record({kind, name()}, path, data, now);
    }
  }
}

void RateHistory::set_applications(ApplicationQuotas quotas, Instant now) {
  const auto follow = [&](const ApplicationQuotas& named) {
    for (const auto& [name, rate] : named.rates) {
      const std::optional<double> own = quotas.rate_of(name, {});
      rates_[{SubjectKind::application, name}].set(now, own > 0.0 ? own : std::nullopt);
    }
  };
  follow(applications_.latest());
  follow(quotas);
  applications_.set(now, std::move(quotas));
}

void RateHistory::on_rate_record(const Subject& subject, std::string_view path,
                                 const std::string* data, Instant now) {
  const bool may_set_one =
      data != nullptr && data->find("maxQueriesPerSecond") != std::string::npos;
  Result<Record> record = may_set_one ? decode_record(*data) : Record();
  const std::optional<double> rate = record ? rate_set_in(*record) : std::nullopt;
  if (rate || rates_.contains(subject)) {
    rates_[subject].set(now, rate);
  }
  if (rate) {
    record->simple_fields.erase("quota");
    lifted_[std::string(path)] = encode_record(*record);
  } else if (lifted_.contains(path) && (data == nullptr || decode_record(*data))) {
    lifted_.erase(std::string(path));
  }
}

bool RateHistory::has_had_own_rate(const Subject& subject) const {
  return rates_.contains(subject);
}

std::optional<double> RateHistory::largest_share(const Subject& subject, TimeWindow window) const {
  double rate = 0;
  for (const auto& period : rates_.at(subject).during(window.from, window.until)) {
    if (!period.value) {
      return std::nullopt;
    }
    rate = std::max(rate, *period.value);
  }
  const auto shares_throughout = [&](const std::string& id) {
    return live_brokers_.throughout(window, [&](const Ids& live) { return live.contains(id); }) &&
           (is_shared_by_all_brokers(subject) ||
            serving_brokers_.throughout(window, lists_broker(subject.name, id)));
  };
  const auto brokers = std::ranges::count_if(
      live_brokers_.during(window.from, window.until).front().value, shares_throughout);
  return rate / std::max(static_cast<double>(brokers), 1.0);
}

std::optional<double> RateHistory::lowest_rate(const Subject& subject, TimeWindow window) const {
  std::optional<double> lowest;
  const auto consider = [&](std::optional<double> rate) {
    if (rate > 0.0) {
      lowest = std::min(*rate, lowest.value_or(*rate));
    }
  };
  bool lacked_own_rate = !has_had_own_rate(subject);
  if (!lacked_own_rate) {
    for (const auto& period : rates_.at(subject).during(window.from, window.until)) {
      consider(period.value);
      lacked_own_rate = lacked_own_rate || !period.value;
    }
  }
  for (const auto& [since, config] : cluster_config_.during(window.from, window.until)) {
    if (subject.kind == SubjectKind::application) {
      for (const auto& period : applications_.during(window.from, window.until)) {
        consider(period.value.rate_of(subject.name, config));
      }
    } else if (const auto common = config.find("databaseMaxQueriesPerSecond");
               subject.kind == SubjectKind::database && lacked_own_rate && common != config.end()) {
      consider(parse_query_rate(common->second));
    }
  }
  return lowest;
}

std::optional<double> RateHistory::smallest_share(const Subject& subject, TimeWindow window,
                                                  const std::string& broker_id) const {
  const std::optional<double> rate = lowest_rate(subject, window);
  if (!rate) {
    return std::nullopt;
  }
  Ids sharing = {broker_id};
  for (const auto& live : live_brokers_.during(window.from, window.until)) {
    for (const std::string& id : live.value) {
      if (is_shared_by_all_brokers(subject) ||
          serving_brokers_.ever(window, lists_broker(subject.name, id))) {
        sharing.insert(id);
      }
    }
  }
  return *rate / static_cast<double>(sharing.size());
}

}  // namespace cuvee::sim::check
