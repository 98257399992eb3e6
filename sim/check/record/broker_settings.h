#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/helix/record.h"
#include "broker/runtime/event.h"
#include "sim/check/record/fault_history.h"

namespace cuvee::sim::check {

/// A broker's keys as they were written. The checker reads them for itself, so that it notices a
/// broker that misreads one. A key matches whatever its case, dashes and underscores.
class BrokerSettings {
 public:
  /// The broker's own keys win over those of its cluster's config.
  explicit BrokerSettings(const std::map<std::string, std::string>& own,
                          const StringMap& of_cluster = {});

  /// Gives "" for a key that is not set.
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key, bool when_absent = false) const;
  [[nodiscard]] std::optional<std::int64_t> number(std::string_view key) const;

  bool operator==(const BrokerSettings&) const = default;

 private:
  StringMap exact_;
  StringMap relaxed_;
};

using BrokerSettingsPtr = std::shared_ptr<const BrokerSettings>;

/// Follows the settings under which each broker runs. A broker reads its cluster's config once,
/// when it starts.
class SettingsHistory {
 public:
  /// The arguments must outlive this object.
  SettingsHistory(const Topology& topology, const FaultHistory& faults)
      : topology_(topology), faults_(faults) {}

  void on_znode(std::string_view cluster, std::string_view path, const std::string* data,
                Instant now);
  void on_mark(std::string_view broker, const Event& event, Instant now);

  /// Null if the cluster's config changed so close to the broker's start that it may have read
  /// either version.
  [[nodiscard]] BrokerSettingsPtr of(std::string_view broker);

 private:
  struct ClusterConfig {
    StringMap keys;
    Instant changed = always;
  };
  struct Started {
    BrokerSettingsPtr settings;
    bool is_starting = false;
  };

  [[nodiscard]] BrokerSettingsPtr merge_for(std::string_view broker);

  const Topology& topology_;
  const FaultHistory& faults_;
  NameMap<ClusterConfig> configs_;
  NameMap<Started> brokers_;
};

}  // namespace cuvee::sim::check
