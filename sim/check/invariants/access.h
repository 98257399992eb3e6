#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/check/invariants/cancellation.h"
#include "sim/check/record/call_record.h"
#include "sim/check/record/query_record.h"

// The `access` invariant: a caller is shown nothing that it may not read, and is refused nothing
// that it may. Each function gives a summary if the rule is broken.
namespace cuvee::sim::check {

/// Checks that a broker gives 401 to those who prove no user, and to nobody else.
[[nodiscard]] std::optional<std::string> check_authentication(const BrokerSettings& settings,
                                                              std::string_view authorization,
                                                              int status);

/// Checks that a query which has ended asked no server on behalf of a caller who is denied.
[[nodiscard]] std::optional<std::string> check_query_admitted(const QueryRecord& query);

/// Checks what the caller of a query that a broker has begun was told. `response` is null if the
/// body is none.
[[nodiscard]] std::optional<std::string> check_query_shown(const History& history,
                                                           const BrokerFacts& broker,
                                                           const QueryRecord& query, int status,
                                                           std::string_view body,
                                                           const BrokerResponse* response);

/// Checks a broker's reply to a call. `reader` is that broker's.
[[nodiscard]] std::optional<std::string> check_call_shown(const MentionReader& reader,
                                                          const CallRecord& call, int status,
                                                          std::string_view body);

/// Checks the reply to GET /queries, of a broker or a controller. It must list each query that ran
/// all the while and that the caller may see, and none that the caller may not. A query leaves the
/// list as soon as it is cancelled.
[[nodiscard]] std::optional<std::string> check_listing(const Topology& topology,
                                                       const NameMap<QueryRecord>& queries,
                                                       const CancellationCheck& cancels,
                                                       const CallRecord& call,
                                                       std::string_view body);

/// Whether the sender of a listing or a cancel may see the query. Its credentials reach another
/// cluster only if the brokers of the one that was called trust it.
[[nodiscard]] Permission permission_to_see(const CallRecord& record, const QueryRecord& query);

/// Checks bytes that a broker has sent to an HTTP port of `callee`.
[[nodiscard]] std::optional<std::string> check_credentials_kept(const std::string& broker,
                                                                const BrokerSettings& settings,
                                                                const std::string& callee,
                                                                std::string_view bytes);

/// An Authorization header with which the table may be read. Empty if none is needed or will do.
[[nodiscard]] std::string authorization_for(const BrokerSettings& settings,
                                            const std::string& table);

}  // namespace cuvee::sim::check
