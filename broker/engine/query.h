#pragma once

#include "broker/engine/engine.h"

namespace cuvee {

/// Takes one query through its stages, each of which has a file of its own:
///
///   query_settings -> resolve -> admit -> planning -> execution -> respond
///
/// The engine and `running` must outlive the task.
Task<Result<BrokerResponse, Rejection>> answer_query(Engine& engine, RunningQuery& running,
                                                     QueryRequest request,
                                                     FederationView federation);

}  // namespace cuvee
