#pragma once

#include <vector>

#include "broker/sql/ast.h"

namespace cuvee {

/// Takes a source whose `table` is the name of a table function, and makes it the table that the
/// call names. Fails with 700 for another function than cluster or clusterAllReplicas, and for
/// arguments of no known form.
[[nodiscard]] QueryStatus read_cluster_call(std::vector<ast::Node> arguments, ast::Source& source);

}  // namespace cuvee
