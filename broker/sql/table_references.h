#pragma once

#include <vector>

#include "broker/sql/ast.h"

namespace cuvee {

/// The tables and calls of cluster() that a query reads, at any depth. A name that stands for a
/// WITH query is followed into it, so the tables of one that nothing uses are not listed.
[[nodiscard]] std::vector<const ast::Source*> table_references(const ast::Query& query);

}  // namespace cuvee
