#pragma once

#include "broker/data/query_error.h"
#include "broker/helix/table_config.h"
#include "broker/wire/request.h"

namespace cuvee::fakes {

/// Marks a table config so that every column counts as having a JSON index. It is for a table whose
/// user gave no config.
void assume_json_indexes(TableConfig& config);

/// Fails with 200, as Pinot does, if `expression` has a JSON_MATCH on a column without a JSON
/// index.
[[nodiscard]] QueryStatus check_json_indexes(const Expression& expression,
                                             const TableConfig& config);

}  // namespace cuvee::fakes
