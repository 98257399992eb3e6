#include "broker/scatter/own_partitions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "broker/base/containers.h"

namespace cuvee {
namespace {

Expression column_matches(std::string column, std::string_view pattern) {
  return Expression::call(Op::regexp_like,
                          {Expression::identifier(std::move(column)), Expression::text(pattern)});
}

void narrow_filter(PinotQuery& query, Expression condition) {
  if (!query.filter) {
    query.filter = std::move(condition);
  } else if (query.filter->is_call(Op::logical_and)) {
    query.filter->operands.insert(query.filter->operands.begin(), std::move(condition));
  } else {
    query.filter =
        Expression::call(Op::logical_and, {std::move(condition), *std::move(query.filter)});
  }
}

std::vector<const RouteUnit*> other_units(const TableRoutes& routes, const Assignment& assignment) {
  std::vector<const RouteUnit*> others = addresses_of(routes.units);
  for (const std::size_t unit : assignment.units) {
    others[unit] = nullptr;
  }
  std::erase(others, nullptr);
  return others;
}

void leave_out_other_segments(const TableRoutes& routes, const Assignment& assignment,
                              PinotQuery& query) {
  Expression others = Expression::call(Op::not_in, {Expression::identifier("$segmentName")});
  for (const RouteUnit* unit : other_units(routes, assignment)) {
    for (const auto* names : {&unit->segments, &unit->optional_segments}) {
      for (const std::string& name : *names) {
        others.operands.push_back(Expression::text(name));
      }
    }
  }
  if (others.operands.size() > 1) {
    narrow_filter(query, std::move(others));
  }
}

}  // namespace

std::vector<std::string> segments_held_besides(const TableRoutes& routes,
                                               const Assignment& assignment) {
  std::vector<std::string> segments;
  for (const RouteUnit* unit : other_units(routes, assignment)) {
    if (std::ranges::count(unit->servers, assignment.server) > 0) {
      segments.insert(segments.end(), unit->segments.begin(), unit->segments.end());
    }
  }
  return segments;
}

bool keep_to_own_partitions(const TableRoutes& routes, const Assignment& assignment,
                            PinotVersion version, PinotQuery& query) {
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
  const bool is_upsert = routes.table->config && routes.table->config->is_upsert;
  if (in_ids.empty() ? is_upsert && in_names.empty() : version < pinot_1_5) {
    leave_out_other_segments(routes, assignment, query);
    return other_units(routes, assignment).empty();
  }
  std::vector<Expression> signs;
  if (!in_names.empty()) {
    // A part of a segment's name may be empty, and the last may end in an underscore.
    constexpr std::string_view part = "(_?[^_])*";
    signs.push_back(column_matches(
        "$segmentName", fmt::format("__({0})__{1}__{1}_?$", fmt::join(in_names, "|"), part)));
  }
  if (!in_ids.empty()) {
    // Pinot's servers fail on an IN with several values for this column.
    signs.push_back(column_matches("$partitionId", fmt::format("_({})$", fmt::join(in_ids, "|"))));
  }
  if (!signs.empty()) {
    narrow_filter(query, Expression::connect(Op::logical_or, std::move(signs)));
  }
  return true;
}

}  // namespace cuvee
