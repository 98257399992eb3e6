#pragma once

#include <optional>
#include <vector>

#include "sim/check/invariants/answer_case.h"
#include "sim/check/record/current_records.h"

namespace cuvee::sim::check {

/// The configs under which a broker must have planned a query on one table.
struct TableInForce {
  const LogicalTableConfig* logical = nullptr;
  /// The halves of a physical table, or the copies of a logical table's members. Never empty.
  std::vector<const TableConfig*> members;

  /// The `query` configs that apply. Under a logical table, those of its members do not.
  [[nodiscard]] std::vector<const QueryConfig*> query_configs() const;
};

/// Gives nothing unless the query names one table plainly, all of that table is in service, and the
/// broker must be up to date on it.
[[nodiscard]] std::optional<TableInForce> find_table_in_force(const AnswerCase& answer,
                                                              const CurrentRecords& records);

}  // namespace cuvee::sim::check
