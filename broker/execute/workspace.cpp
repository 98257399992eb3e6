#include "broker/execute/workspace.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/containers.h"

namespace cuvee {

void Workspace::add(std::size_t leaf, LeafRows reply) {
  usage.groups_limit_reached = usage.groups_limit_reached || reply.groups_limit_reached;
  bytes_held += byte_size(reply.rows);
  inputs[leaf].push_back(std::move(reply));
}

QueryStatus Workspace::check_room(std::size_t bytes) const {
  if (bytes_held + bytes > limits.bytes_max) {
    return QueryError{
        ErrorCode::resource_limit_exceeded,
        fmt::format("The query needs more than {} bytes of memory, which is the limit "
                    "cuvee.broker.query.memory.bytes",
                    limits.bytes_max)};
  }
  return {};
}

std::size_t Workspace::room() const {
  return limits.bytes_max - std::min(limits.bytes_max, bytes_held);
}

QueryStatus Execution::checkpoint(std::size_t scratch_bytes) const {
  CUVEE_TRY(check_stop(stop));
  return work.check_room(scratch_bytes);
}

std::size_t byte_size(const Batch& batch) { return total_of(batch.columns, &Column::byte_size); }

}  // namespace cuvee
