#include "sim/check/record/broker_settings.h"

#include <absl/strings/numbers.h>

#include "broker/base/text.h"

namespace cuvee::sim::check {
namespace {

std::string relaxed_key(std::string_view key) {
  std::string letters = to_lower(key);
  std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_'; });
  return letters;
}

}  // namespace

BrokerSettings::BrokerSettings(const std::map<std::string, std::string>& own,
                               const StringMap& of_cluster) {
  const auto add = [this](const std::string& key, const std::string& value) {
    exact_.emplace(key, trim(value));
    relaxed_.emplace(relaxed_key(key), trim(value));
  };
  for (const auto& [key, value] : own) {
    add(key, value);
  }
  // In the order of their names, pinot.broker.* must win over pinot.all.*.
  constexpr std::string_view for_all = "pinot.all.";
  for (auto entry = of_cluster.rbegin(); entry != of_cluster.rend(); ++entry) {
    const auto& [written, value] = *entry;
    const std::string key =
        written.starts_with(for_all) ? "pinot.broker." + written.substr(for_all.size()) : written;
    if (!relaxed_.contains(relaxed_key(key))) {
      add(key, value);
    }
  }
}

std::string BrokerSettings::text(std::string_view key) const {
  if (const auto found = exact_.find(key); found != exact_.end()) {
    return found->second;
  }
  const auto found = relaxed_.find(relaxed_key(key));
  return found == relaxed_.end() ? "" : found->second;
}

std::vector<std::string> BrokerSettings::list(std::string_view key) const {
  std::vector<std::string> items;
  for (const std::string& item : split(text(key), ',')) {
    if (!trim(item).empty()) {
      items.emplace_back(trim(item));
    }
  }
  return items;
}

bool BrokerSettings::flag(std::string_view key, bool when_absent) const {
  const std::string value = text(key);
  return value.empty() ? when_absent : equals_ignoring_case(value, "true");
}

std::optional<std::int64_t> BrokerSettings::number(std::string_view key) const {
  std::int64_t value = 0;
  return absl::SimpleAtoi(text(key), &value) ? std::optional(value) : std::nullopt;
}

void SettingsHistory::on_znode(std::string_view cluster, std::string_view path,
                               const std::string* data, Instant now) {
  constexpr std::string_view folder = "CONFIGS/CLUSTER/";
  if (!path.starts_with(folder) || path.substr(folder.size()) != cluster) {
    return;
  }
  const Result<Record> record = data != nullptr ? decode_record(*data) : Record();
  configs_[std::string(cluster)] = {record ? record->simple_fields : StringMap(), now};
  for (auto& [name, broker] : brokers_) {
    if (broker.is_starting && topology_.brokers.at(name).cluster == cluster) {
      broker.settings = nullptr;
    }
  }
}

void SettingsHistory::on_mark(std::string_view broker, const Event& event, Instant now) {
  if (event.kind == EventKind::broker_ready) {
    brokers_[std::string(broker)].is_starting = false;
  } else if (event.kind == EventKind::node_start) {
    const Instant changed = configs_[topology_.brokers.find(broker)->second.cluster].changed;
    const bool is_clear = changed < faults_.last_settled(now) - topology_.news_time();
    brokers_[std::string(broker)] = {is_clear ? merge_for(broker) : nullptr, true};
  }
}

BrokerSettingsPtr SettingsHistory::of(std::string_view broker) {
  const auto found = brokers_.find(broker);
  return found != brokers_.end() ? found->second.settings : merge_for(broker);
}

BrokerSettingsPtr SettingsHistory::merge_for(std::string_view broker) {
  const BrokerFacts& facts = topology_.brokers.find(broker)->second;
  return std::make_shared<const BrokerSettings>(facts.properties, configs_[facts.cluster].keys);
}

}  // namespace cuvee::sim::check
