#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "broker/data/query_error.h"
#include "broker/runtime/allowance.h"
#include "broker/runtime/runtime.h"

// How a query's work is run so that it harms no other query.

namespace cuvee {

/// The size of a job in rows, in which a row of wide values counts as several.
[[nodiscard]] constexpr std::size_t weigh_rows(std::size_t rows, std::size_t bytes) {
  return std::max(rows, bytes / 512);
}

/// The bytes that a step may allocate. That is at least twice the query's memory limit, since a
/// growing buffer briefly holds its bytes twice.
[[nodiscard]] std::size_t allocation_bound(std::size_t memory_limit);

/// The error for a step that passed its allowance: 245, or 503 if the query was stopped.
[[nodiscard]] QueryError overrun_error(Overrun overrun, const Allowance& allowance);

/// Runs `work()`, which gives a QueryResult, and turns an overrun of the allowance into its error.
template <class Work, class Outcome = std::invoke_result_t<Work&>>
[[nodiscard]] Outcome run_query_step(const Allowance& allowance, Work work) {
  std::optional<Outcome> outcome;
  const std::optional<Overrun> overrun = run_within(allowance, [&] { outcome.emplace(work()); });
  return overrun ? Outcome(overrun_error(*overrun, allowance)) : *std::move(outcome);
}

/// Offloads `work(stop, is_trial)`, which gives a QueryResult. Few rows can still be much work, so
/// a light job is only a trial: if it outgrows some milliseconds it is unwound, and begun again as
/// a heavy one. A trial must therefore change nothing until its end.
template <class Work, class Outcome = std::invoke_result_t<Work&, const StopFlag&, bool>>
Task<Result<Outcome>> offload_query_step(Runtime& runtime, std::size_t rows, Instant deadline,
                                         std::size_t memory_limit, Work work) {
  const auto shared = std::make_shared<Work>(std::move(work));
  if (rows <= Job::light_rows_max) {
    auto trial = [shared](const StopFlag& stop) {
      std::optional<Outcome> outcome;
      std::ignore = run_within({.bytes = 8 << 20, .effort = 2 << 20},
                               [&] { outcome.emplace((*shared)(stop, true)); });
      return outcome;
    };
    CUVEE_CO_ASSIGN(std::optional<Outcome> outcome,
                    co_await runtime.offload(rows, deadline, std::move(trial)));
    if (outcome) {
      co_return *std::move(outcome);
    }
  }
  auto heavy = [shared, memory_limit](const StopFlag& stop) {
    return run_query_step({.bytes = allocation_bound(memory_limit), .stop = &stop},
                          [&] { return (*shared)(stop, false); });
  };
  co_return co_await runtime.offload(std::max(rows, Job::light_rows_max + 1), deadline,
                                     std::move(heavy));
}

}  // namespace cuvee
