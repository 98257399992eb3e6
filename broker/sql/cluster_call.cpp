#include "broker/sql/productions.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

/// Reads a name that may be written bare or as a string. `what` is for the error message.
QueryResult<std::string> read_name_argument(const ast::Node& node, std::string_view what,
                                            const std::string& function) {
  if (node.kind == ast::Node::Kind::column) {
    return node.qualifier.empty() ? node.name : node.qualifier + "." + node.name;
  }
  if (node.kind == ast::Node::Kind::literal && node.value.type() == Type::string &&
      !node.value.as_text().empty()) {
    return node.value.as_text();
  }
  return invalid_at(fmt::format("{}() needs the name of {}, bare or in quotes,", function, what),
                    node.position);
}

/// A sharding key may read only one row, so the dialects need not differ over it.
bool reads_other_rows(const ast::Node& node) {
  return node.query || node.window || std::ranges::any_of(node.operands, reads_other_rows);
}

}  // namespace

QueryStatus read_cluster_call(std::vector<ast::Node> arguments, ast::Source& source) {
  const std::string function = std::exchange(source.table, "system.one");
  ast::ClusterCall call{.all_replicas = equals_ignoring_case(function, "clusterAllReplicas")};
  if (!call.all_replicas && !equals_ignoring_case(function, "cluster")) {
    return not_supported(fmt::format("The table function {}", function), source.position);
  }
  auto next = arguments.begin();
  if (next != arguments.end()) {
    CUVEE_ASSIGN(call.list, read_name_argument(*next++, "a cluster", function));
  }
  if (next != arguments.end()) {
    CUVEE_ASSIGN(source.table, read_name_argument(*next++, "a database or a table", function));
  }
  if (next != arguments.end() && source.table.find('.') == std::string::npos) {
    CUVEE_ASSIGN(const std::string table,
                 read_name_argument(*next++, "a table after that of a database", function));
    source.table += "." + table;
  }
  if (next != arguments.end()) {
    if (reads_other_rows(*next)) {
      return invalid_at("A sharding key can hold no subquery or window function,", next->position);
    }
    call.sharding_key = std::move(*next++);
  }
  if (next != arguments.end()) {
    return invalid_at(
        fmt::format("{}() takes a cluster, a database and table, and a sharding key, but has one "
                    "more argument",
                    function),
        next->position);
  }
  source.call = std::move(call);
  return {};
}

}  // namespace cuvee
