#pragma once

#include <cstdint>

#include "broker/engine/harvest.h"
#include "broker/protocol/request.h"
#include "broker/runtime/runtime.h"

// A broker's account of its requests to servers, for the run report. Each note is a JSON object
// with the `request`'s id. Unless the runtime takes notes, these do nothing.

namespace cuvee {

/// "request.asked": `query`, `cluster`, `server`, `table`, `segments`, and whether it is `second`.
void note_asked(Runtime& runtime, std::int64_t query_id, const ServerEndpoint& server,
                const InstanceRequest& request, bool is_second);
/// "request.ended": the `end`, which is "answered", and the `documents` in its segments.
void note_reply(Runtime& runtime, const Reply& reply);
/// "request.ended": the `end`, which is a kind of lapse or "withdrawn", and a `reason`.
void note_lapse(Runtime& runtime, std::int64_t request_id, const Lapse& lapse);
/// "request.counted", for each reply that goes into the answer.
void note_counted(Runtime& runtime, const Harvest& harvest);

}  // namespace cuvee
