#pragma once

#include <memory>
#include <vector>

#include "broker/service/broker.h"
#include "sim/faults/injector.h"

namespace cuvee::sim {

/// A `fail` or a `garble` on one broker. Its `times` counts down.
struct BrokerFault {
  std::uint64_t id = 0;
  Fault fault;
};

/// Answers queries in the broker's place while a fault matches them, and then marks "fault.answer"
/// with the request's X-Request-Id header. The broker itself knows nothing of this.
[[nodiscard]] Broker::HandlerWrapper answer_by_faults(
    Runtime& runtime, std::shared_ptr<std::vector<BrokerFault>> faults);

}  // namespace cuvee::sim
