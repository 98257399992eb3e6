#pragma once

#include <span>

#include "broker/engine/query_settings.h"
#include "broker/routing/loss.h"
#include "broker/wire/broker_response.h"

// The last stage of a query, and the one place that decides how a loss shows in its answer. These
// are pure functions.

namespace cuvee {

/// Whether the answer has rows beside its flags. `has_input` says that some server replied, or that
/// the query reads shards or system tables, which may rightly give no rows.
[[nodiscard]] bool has_rows(Dialect dialect, std::span<const Loss> losses, bool has_input);

/// The response's `exceptions`, in Pinot's order. `failure` is what ended the query early, if
/// anything did.
[[nodiscard]] std::vector<QueryError> exceptions_of(Dialect dialect, const QueryStatus& failure,
                                                    std::span<const Loss> losses,
                                                    const QueryStatistics& statistics,
                                                    const Habits& habits);

}  // namespace cuvee
