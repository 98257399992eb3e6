#include "sim/check/record/shard_call.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <vector>

#include "broker/helix/table_name.h"

namespace cuvee::sim::check {
namespace {

constexpr std::string_view each_segment_function = "cluster";
constexpr std::string_view each_replica_function = "clusterAllReplicas";

std::string expand_macros(std::string name, const BrokerFacts& broker) {
  // Without a cycle, no chain of macros is longer than their number.
  for (std::size_t pass = 0; pass < broker.macros.size(); ++pass) {
    for (const auto& [macro, value] : broker.macros) {
      if (name.size() < 4096) {
        absl::StrReplaceAll({{"{" + macro + "}", value}}, &name);
      }
    }
  }
  return name;
}

}  // namespace

std::optional<ShardCall> ShardCall::read(std::span<const SqlToken> tokens,
                                         const BrokerFacts& broker) {
  const SqlToken& function = tokens.front();
  std::vector<std::string> arguments(1);
  std::string last_in_sqlite;
  for (std::size_t at = 2; at < tokens.size() && tokens[at].depth > function.depth; ++at) {
    if (tokens[at].is(",") && tokens[at].depth == function.depth + 1) {
      arguments.emplace_back();
      last_in_sqlite.clear();
    } else {
      arguments.back() += tokens[at].text;
      // A text is quoted as a name, which SQLite refuses, so that it is never taken for a number.
      const bool is_quoted = tokens[at].is_name() || tokens[at].kind == SqlToken::Kind::text;
      last_in_sqlite += is_quoted ? quote_name(tokens[at].text) : " " + tokens[at].text;
    }
  }
  ShardCall call{function.is(each_replica_function), expand_macros(arguments[0], broker)};
  if ((!call.all_replicas && !function.is(each_segment_function)) || arguments.size() < 2 ||
      !broker.shard_lists.contains(call.list)) {
    return std::nullopt;
  }
  const bool has_table_next = arguments.size() > 2 && arguments[1].find('.') == std::string::npos;
  call.table = has_table_next ? arguments[1] + "." + arguments[2] : arguments[1];
  call.key = arguments.size() > (has_table_next ? 3U : 2U) ? last_in_sqlite : "";
  return call;
}

std::optional<ShardCall> ShardCall::from_name(std::string_view name) {
  const std::size_t open = name.find('(');
  const std::size_t comma = name.find(", ", open);
  const std::size_t close = name.find(')', comma);
  const std::string_view function = name.substr(0, open);
  if (close == std::string_view::npos ||
      (function != each_segment_function && function != each_replica_function)) {
    return std::nullopt;
  }
  return ShardCall{function == each_replica_function,
                   std::string(name.substr(open + 1, comma - open - 1)),
                   std::string(without_database(name.substr(comma + 2, close - comma - 2)))};
}

std::string ShardCall::name() const {
  return fmt::format("{}({}, {})", all_replicas ? each_replica_function : each_segment_function,
                     list, without_database(table));
}

}  // namespace cuvee::sim::check
