#include "sim/check/search/pruning.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace cuvee::sim::check {
namespace {

/// One flag for each row of a segment.
using RowFlags = std::vector<bool>;

bool value_precedes(const Value& left, const Value& right) { return compare(left, right) < 0; }

/// The literals of an IN must be sorted.
bool comparison_holds(Op op, const Value& cell, std::span<const Value> literals) {
  switch (op) {
    case Op::less:
      return compare(cell, literals.front()) < 0;
    case Op::less_or_equal:
      return compare(cell, literals.front()) <= 0;
    case Op::greater:
      return compare(cell, literals.front()) > 0;
    case Op::greater_or_equal:
      return compare(cell, literals.front()) >= 0;
    case Op::between:
      return compare(cell, literals.front()) >= 0 && compare(cell, literals.back()) <= 0;
    default:
      return std::ranges::binary_search(literals, cell, value_precedes);
  }
}

/// A comparison that cannot be read here is no evidence against the broker, so no row meets it.
RowFlags rows_compared(const Expression& comparison, const Batch& rows) {
  RowFlags meets(rows.row_count());
  const std::optional<std::size_t> place = rows.find(comparison.operands[0].name);
  if (!place || is_array(rows.columns[*place].type()) || comparison.op == Op::range) {
    return meets;
  }
  const Column& column = rows.columns[*place];
  std::vector<Value> literals;
  for (const Expression& operand : std::span(comparison.operands).subspan(1)) {
    Result<Value> literal = parse_value(column.type(), to_string(operand.value));
    if (!literal) {
      return meets;
    }
    literals.push_back(*std::move(literal));
  }
  if (comparison.op == Op::in) {
    std::ranges::sort(literals, value_precedes);
  }
  for (std::size_t row = 0; row < meets.size(); ++row) {
    meets[row] =
        !column.is_null(row) && comparison_holds(comparison.op, column.value(row), literals);
  }
  return meets;
}

RowFlags rows_allowed(const Expression& filter, const Batch& rows) {
  if (filter.is_call(Op::logical_and, Op::logical_or)) {
    const bool needs_all = filter.op == Op::logical_and;
    RowFlags allowed(rows.row_count(), needs_all);
    for (const Expression& operand : filter.operands) {
      const RowFlags own = rows_allowed(operand, rows);
      for (std::size_t row = 0; row < own.size(); ++row) {
        allowed[row] = needs_all ? allowed[row] && own[row] : allowed[row] || own[row];
      }
    }
    return allowed;
  }
  const bool compares_column =
      filter.is_call(Op::equals, Op::in, OpFamily::inequality, Op::between, Op::range) &&
      filter.operands.size() > 1 && filter.operands[0].is_identifier() &&
      std::ranges::all_of(std::span(filter.operands).subspan(1), &Expression::is_literal);
  return compares_column ? rows_compared(filter, rows)
                         : RowFlags(rows.row_count(), filter != Expression::boolean(false));
}

}  // namespace

bool may_match(const Expression& filter, const Segment& content) {
  return std::ranges::count(rows_allowed(filter, content.rows), true) > 0;
}

std::vector<const Segment*> versions_known(const AnswerCase& answer, const TableHistory& table,
                                           std::string_view segment) {
  const TimeWindow window = answer.table_window();
  std::vector<const Segment*> versions;
  const std::vector<StoredCopy>& copies = table.copies(segment);
  for (auto copy = copies.rbegin(); copy != copies.rend(); ++copy) {
    if (copy->facts().only.empty() && copy->since <= window.until &&
        copy->superseded >= window.from && copy->content() != nullptr) {
      versions.push_back(copy->content());
    }
  }
  return versions;
}

std::optional<std::string> check_pruning(const AnswerCase& answer, const Intent& intent,
                                         const Pruning& pruning) {
  if (pruning.filter.is_literal()) {
    if (intent.may_need_no_server) {
      return std::nullopt;
    }
    return fmt::format("it has no filter, but prunes all of {}/{}", pruning.cluster, pruning.table);
  }
  const ClusterHistory& cluster = answer.history.at(pruning.cluster);
  const auto table = cluster.tables.find(pruning.table);
  // Metadata that was written by hand need not be true of the rows.
  if (table == cluster.tables.end() || cluster.tampered.contains(raw_table_name(pruning.table))) {
    return std::nullopt;
  }
  for (const std::string& segment : pruning.segments) {
    const std::vector<const Segment*> versions = versions_known(answer, table->second, segment);
    if (!versions.empty() && std::ranges::all_of(versions, [&](const Segment* content) {
          return may_match(pruning.filter, *content);
        })) {
      return fmt::format("it prunes segment {} of {}/{}, whose rows may match {}", segment,
                         pruning.cluster, pruning.table, to_string(pruning.filter));
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
