#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/catalog/snapshot.h"
#include "broker/data/query_error.h"

namespace cuvee {

/// A table as a query names it.
struct TableReference {
  std::string name;
  std::string header_database = {};  ///< Empty if there is no such header.
  std::optional<std::string> option_database = {};
  NameCase name_case = NameCase::ignored;
};

/// What a name stands for in the local cluster: a logical table, one or both halves of a physical
/// one, or nothing.
struct NamedTable {
  /// The name with its database and without a type. If the cluster has the table, this is the
  /// cluster's spelling.
  std::string name;
  std::shared_ptr<const LogicalTableSnapshot> logical = {};
  std::vector<TableSnapshotPtr> physical = {};  ///< The offline half comes first.
};

/// Fails with 700 only if the reference contradicts itself, whatever the cluster holds.
[[nodiscard]] QueryResult<NamedTable> look_up_table(const ClusterSnapshot& cluster,
                                                    const TableReference& reference);

}  // namespace cuvee
