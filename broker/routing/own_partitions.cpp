#include "broker/routing/own_partitions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cuvee {
namespace {

Expression column_matches(std::string column, std::string pattern) {
  return Expression::call("REGEXP_LIKE", {Expression::identifier(std::move(column)),
                                          Expression::literal(Value::string(std::move(pattern)))});
}

}  // namespace

void keep_to_own_partitions(const TableRoutes& routes, const Assignment& assignment,
                            PinotQuery& query) {
  std::vector<std::string_view> in_names;
  std::vector<std::string_view> in_ids;
  for (const std::size_t unit : assignment.units) {
    const auto& [number_in_names, id] = routes.units[unit].partition;
    if (!number_in_names.empty()) {
      in_names.push_back(number_in_names);
    }
    if (!id.empty()) {
      in_ids.push_back(std::string_view(id).substr(id.rfind('_') + 1));
    }
  }
  std::vector<Expression> signs;
  if (!in_names.empty()) {
    // A part may be empty, and the last may end in an underscore.
    constexpr std::string_view part = "(_?[^_])*";
    signs.push_back(column_matches(
        "$segmentName", fmt::format("__({0})__{1}__{1}_?$", fmt::join(in_names, "|"), part)));
  }
  if (!in_ids.empty()) {
    // Pinot's servers fail on an IN with several values for this column.
    signs.push_back(column_matches("$partitionId", fmt::format("_({})$", fmt::join(in_ids, "|"))));
  }
  if (signs.empty()) {
    return;
  }
  Expression own =
      signs.size() == 1 ? std::move(signs[0]) : Expression::call("OR", std::move(signs));
  if (!query.filter) {
    query.filter = std::move(own);
  } else if (query.filter->is_call("AND")) {
    query.filter->operands.insert(query.filter->operands.begin(), std::move(own));
  } else {
    query.filter = Expression::call("AND", {std::move(own), *std::move(query.filter)});
  }
}

}  // namespace cuvee
