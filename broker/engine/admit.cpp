#include "broker/engine/stages.h"

#include <fmt/core.h>

#include <algorithm>

namespace cuvee {

Result<void, Refusal> admit(const StageInput& input, std::span<const TableUse> uses,
                            RunningQuery& query, std::vector<std::string>& tables_queried) {
  for (const TableUse& use : uses) {
    std::string name = access_name(use.name, use.written);
    if (input.request.may_read && !input.request.may_read(name)) {
      return Refusal(Rejection{403, fmt::format("Permission denied for table '{}'", use.written)});
    }
    query.access_names.insert(std::move(name));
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
