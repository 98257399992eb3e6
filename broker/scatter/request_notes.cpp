#include "broker/scatter/request_notes.h"

#include <fmt/core.h>

#include "broker/base/json.h"

namespace cuvee {
namespace {

const char* end_of_lapse(const RequestFailure& failure) {
  constexpr const char* by_kind[] = {"unreachable", "cut", "silent", "undecodable", "declined"};
  // The broker gives itself this error when it stops waiting.
  const bool is_withdrawn =
      failure.errors == std::vector{named_error(ErrorCode::query_cancellation)};
  return is_withdrawn ? "withdrawn" : by_kind[static_cast<int>(failure.kind)];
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

void note_reply(Runtime& runtime, const ServerReply& reply) {
  if (runtime.takes_notes()) {
    runtime.note({RequestNote::Stage::ended, reply.metadata.number(MetadataKey::request_id),
                  dump_json({{"end", "answered"},
                             {"documents", reply.metadata.number(MetadataKey::total_docs)}})});
  }
}

void note_request_failure(Runtime& runtime, std::int64_t request_id,
                          const RequestFailure& failure) {
  if (runtime.takes_notes()) {
    const std::string reason = failure.errors.empty()
                                   ? failure.detail
                                   : fmt::format("{}: {}", to_number(failure.errors.front().code),
                                                 failure.errors.front().message);
    runtime.note({RequestNote::Stage::ended, request_id,
                  dump_json({{"end", end_of_lapse(failure)}, {"reason", reason}})});
  }
}

void note_counted(Runtime& runtime, const GatherResult& result) {
  if (runtime.takes_notes()) {
    for (const ServerReply& reply : result.replies) {
      runtime.note(
          {RequestNote::Stage::counted, reply.metadata.number(MetadataKey::request_id), "{}"});
    }
  }
}

}  // namespace cuvee
