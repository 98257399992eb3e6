#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "broker/base/gzip.h"
#include "broker/helix/record.h"
#include "broker/runtime/runtime.h"

// Decodes and encodes records off the loop. A table's states have an entry for each segment, and so
// can be too much work for a node's loop.

namespace cuvee {

/// Estimates the work of decoding a record, in the rows that Runtime::offload takes.
[[nodiscard]] inline std::size_t effort_to_decode(std::string_view bytes) {
  constexpr std::size_t bytes_for_a_row = 32;
  constexpr std::size_t gzipped_bytes_for_a_row = 2;
  return bytes.size() / (is_gzip(bytes) ? gzipped_bytes_for_a_row : bytes_for_a_row);
}

/// Runs decode_as() off the loop. It also fails if the task is cancelled.
template <class Model>
Task<Result<Model>> decode_off_loop(Runtime& runtime, std::string bytes) {
  const std::size_t effort = effort_to_decode(bytes);
  auto work = [bytes = std::move(bytes)](const StopFlag&) { return decode_as<Model>(bytes); };
  CUVEE_CO_ASSIGN(Result<Model> model, co_await runtime.offload(effort, never, std::move(work)));
  co_return model;
}

/// Encodes a ResourceState or a CurrentState off the loop, and frees it there too. Fails if the
/// task is cancelled.
template <class State>
Task<Result<std::string>> encode_off_loop(Runtime& runtime, State state) {
  const std::size_t effort = state.partitions.size();
  auto work = [state = std::move(state)](const StopFlag&) mutable {
    return encode_record(std::exchange(state, {}).to_record());
  };
  return runtime.offload(effort, never, std::move(work));
}

}  // namespace cuvee
