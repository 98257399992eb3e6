#pragma once

#include "sim/check/causes/explanation.h"

// The causes of errors that blame the query itself.
namespace cuvee::sim::check {

/// Explains a refusal of the query, by the broker or by a server: a limit that it has passed, a
/// setting or a schema that rules it out, a cancel, or a mistake in its text. A query that has a
/// model has no such mistake, unless its step expects that error.
[[nodiscard]] Explanation explain_refusal(const Circumstances& run, const QueryError& error);

/// Finds the server of an older release that the error names as unable to run the query.
[[nodiscard]] std::optional<Cause> find_older_server(const Circumstances& run,
                                                     const QueryError& error);

/// Whether the error may be a mistake of the query's writer.
[[nodiscard]] bool may_be_invalid(const Circumstances& run, const QueryError& error);

}  // namespace cuvee::sim::check
