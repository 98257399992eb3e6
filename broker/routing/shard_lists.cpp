#include "broker/routing/shard_lists.h"

#include <fmt/format.h>

#include "broker/base/containers.h"

namespace cuvee {
namespace {

/// A macro's value may hold macros, and so itself.
constexpr int macro_expansions_max = 100;

}  // namespace

QueryResult<std::string> ShardLists::resolve(std::string_view written) const {
  const auto refuse = [](const std::string& why) {
    return named_error(ErrorCode::query_validation, why);
  };
  std::string name(written);
  int expansions = 0;
  for (std::size_t open = name.find('{'); open != std::string::npos; open = name.find('{', open)) {
    const std::size_t close = name.find('}', open);
    if (close == std::string::npos) {
      return refuse(fmt::format("The cluster name '{}' has a {{ without a }}", written));
    }
    const std::string macro = name.substr(open + 1, close - open - 1);
    const auto found = macros.find(macro);
    if (found == macros.end()) {
      return refuse(
          fmt::format("Unknown macro '{}'. system.macros lists those of cuvee.macros", macro));
    }
    if (++expansions > macro_expansions_max) {
      return refuse(fmt::format("The cluster name '{}' passes the limit of {} macros at '{}'",
                                written, macro_expansions_max, macro));
    }
    name.replace(open, close + 1 - open, found->second);
  }
  if (!lists.contains(name)) {
    return refuse(fmt::format(
        "Unknown cluster '{}'. system.clusters lists those of cuvee.remote_servers", name));
  }
  return name;
}

std::size_t owner_of(std::span<const Shard> shards, std::int64_t key) {
  const auto total = total_of<std::int64_t>(shards, &Shard::weight);
  CUVEE_ASSERT(total > 0, "a list has a shard, and each shard a weight");
  std::int64_t remainder = (key % total + total) % total;
  std::size_t owner = 0;
  while (remainder >= shards[owner].weight) {
    remainder -= shards[owner++].weight;
  }
  return owner;
}

}  // namespace cuvee
