#include "broker/engine/admit.h"

#include <fmt/core.h>

#include <algorithm>

namespace cuvee {

Result<void, Refusal> admit(const StageInput& input, std::span<const TableUse> uses,
                            RunningQuery& query, std::vector<std::string>& tables_queried) {
  for (const TableUse& use : uses) {
    // As in Pinot, a grant may name one half of a table.
    const std::optional<TableType> half = table_type_of(use.written);
    if (input.request.may_read &&
        !input.request.may_read(half ? with_table_type(use.name, *half) : use.name)) {
      return Refusal(Rejection{403, fmt::format("Permission denied for table '{}'", use.written)});
    }
  }
  for (const TableUse& use : uses) {
    if (use.charged) {
      const QueryStatus admitted =
          input.engine.quotas().admit(query, input.federation.local.snapshot, *use.charged,
                                      input.engine.servers().runtime().now());
      if (!admitted) {
        return Refusal(admitted.error());
      }
    }
    if (use.is_routed && !std::ranges::binary_search(tables_queried, use.name)) {
      tables_queried.insert(std::ranges::lower_bound(tables_queried, use.name), use.name);
    }
  }
  return {};
}

}  // namespace cuvee
