#include "broker/scatter/request_notes.h"

#include <fmt/core.h>

#include "broker/base/json.h"

namespace cuvee {
namespace {

const char* end_of_lapse(const Lapse& lapse) {
  switch (lapse.kind) {
    case Lapse::Kind::unreachable:
      return "unreachable";
    case Lapse::Kind::cut:
      return "cut";
    case Lapse::Kind::silent:
      return "silent";
    case Lapse::Kind::undecodable:
      return "undecodable";
    case Lapse::Kind::declined:
      break;
  }
  // The broker gives itself this error when it stops waiting.
  return lapse.errors == std::vector{named_error(ErrorCode::query_cancellation)} ? "withdrawn"
                                                                                 : "declined";
}

}  // namespace

void note_asked(Runtime& runtime, std::int64_t query_id, const ServerEndpoint& server,
                const InstanceRequest& request, bool is_second) {
  if (runtime.takes_notes()) {
    runtime.note({RequestNote::Stage::asked, request.request_id,
                  dump_json({{"cluster", server.cluster},
                             {"server", server.id},
                             {"table", request.query.table},
                             {"segments", request.segments},
                             {"second", is_second}}),
                  query_id});
  }
}

void note_reply(Runtime& runtime, const Reply& reply) {
  if (runtime.takes_notes()) {
    runtime.note({RequestNote::Stage::ended, reply.metadata.number(MetadataKey::request_id),
                  dump_json({{"end", "answered"},
                             {"documents", reply.metadata.number(MetadataKey::total_docs)}})});
  }
}

void note_lapse(Runtime& runtime, std::int64_t request_id, const Lapse& lapse) {
  if (runtime.takes_notes()) {
    const std::string reason = lapse.errors.empty()
                                   ? lapse.detail
                                   : fmt::format("{}: {}", to_number(lapse.errors.front().code),
                                                 lapse.errors.front().message);
    runtime.note({RequestNote::Stage::ended, request_id,
                  dump_json({{"end", end_of_lapse(lapse)}, {"reason", reason}})});
  }
}

void note_counted(Runtime& runtime, const Harvest& harvest) {
  if (runtime.takes_notes()) {
    for (const Reply& reply : harvest.replies) {
      runtime.note(
          {RequestNote::Stage::counted, reply.metadata.number(MetadataKey::request_id), "{}"});
    }
  }
}

}  // namespace cuvee
