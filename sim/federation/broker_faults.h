#pragma once

#include <memory>
#include <vector>

#include "broker/service/broker.h"
#include "fakes/server/request_fault.h"

namespace cuvee::sim {

/// Answers queries in the broker's place while a fault matches them, and then marks "fault.answer"
/// with the request's X-Request-Id header. The broker itself knows nothing of this.
[[nodiscard]] Broker::HandlerWrapper answer_by_faults(
    Runtime& runtime, std::shared_ptr<std::vector<fakes::RequestFault>> faults);

}  // namespace cuvee::sim
