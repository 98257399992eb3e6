#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/http/http.h"
#include "sim/check/record/table_mentions.h"

namespace cuvee::sim::check {

/// What the checker knows of one request that is not a query.
struct CallRecord {
  ClientCall call;
  Instant sent;
  /// The settings of the broker that was called, or those of a controller's brokers. Null if they
  /// are unknown.
  BrokerSettingsPtr settings = {};

  [[nodiscard]] HttpRequest request() const { return {call.method, call.target}; }
  /// The decoded parts of the path, such as "debug", "routingTable" and "sales".
  [[nodiscard]] std::vector<std::string> path() const;
  /// Whether it is a GET of exactly that path, which has one part, such as "health".
  [[nodiscard]] bool gets(std::string_view part) const;
  /// The table that a GET under /debug asks about.
  [[nodiscard]] std::optional<TableMention> debugged_table(const MentionReader& reader) const;
};

}  // namespace cuvee::sim::check
