#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "broker/engine/engine.h"

namespace cuvee {

/// Counts answers, and writes all that the broker can tell in Prometheus's text format.
class Metrics {
 public:
  void count(const BrokerResponse& response);
  [[nodiscard]] std::string to_text(Engine& engine, const FederationView& federation) const;

 private:
  static constexpr std::array<std::int64_t, 9> bucket_bounds_ms = {5,   10,   25,   50,   100,
                                                                   250, 1000, 5000, 10000};

  std::map<std::string, std::int64_t> outcomes_{{"complete", 0}, {"failed", 0}, {"partial", 0}};
  std::map<int, std::int64_t> errors_;  ///< By code; codes that Pinot lacks count as 1000.
  std::array<std::int64_t, bucket_bounds_ms.size()> buckets_{};
  std::int64_t queries_ = 0;
  std::int64_t time_ms_ = 0;
};

}  // namespace cuvee
