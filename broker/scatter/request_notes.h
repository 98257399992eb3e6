#pragma once

#include <cstdint>

#include "broker/runtime/runtime.h"
#include "broker/scatter/gather_result.h"
#include "broker/wire/request.h"

// A broker's account of its requests to servers, for the run report. These functions do nothing
// unless the runtime takes notes.

namespace cuvee {

/// Notes the `cluster`, `server`, `table` and `segments`, and whether it is the `second` try.
void note_asked(Runtime& runtime, std::int64_t query_id, const ServerEndpoint& server,
                const InstanceRequest& request, bool is_second);
/// Notes the `end`, which is "answered", and the `documents` in its segments.
void note_reply(Runtime& runtime, const ServerReply& reply);
/// Notes the `end`, which is a kind of failure or "withdrawn", and a `reason`.
void note_request_failure(Runtime& runtime, std::int64_t request_id, const RequestFailure& failure);
/// Notes each reply that goes into the answer.
void note_counted(Runtime& runtime, const GatherResult& result);

}  // namespace cuvee
