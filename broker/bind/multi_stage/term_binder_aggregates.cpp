#include <algorithm>

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/bind/multi_stage/term_binder.h"
#include "broker/bind/resolver.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/sql/errors.h"
#include "broker/sql/parser.h"

// Aggregates and window functions.

namespace cuvee {
namespace {

constexpr std::string_view inside_aggregate = "an aggregate";

bool sorts_alike(const SortKey& first, const SortKey& second) {
  return to_expression(first) == to_expression(second);
}

/// Fails unless one more call is within the limit.
QueryStatus check_call_count(std::size_t count, std::string_view what, ast::Position position) {
  if (count >= sql_list_items_max) {
    return invalid_at(fmt::format("The query passes the limit of {} {}", sql_list_items_max, what),
                      position);
  }
  return {};
}

QueryResult<ast::Frame> frame_of(const ast::Window& window, std::string_view function,
                                 ast::Position position) {
  if (window.order_by.empty() && function.ends_with("rank")) {
    return invalid_at(
        "RANK or DENSE_RANK functions require ORDER BY clause in window specification", position);
  }
  const ast::Frame frame = window.frame.value_or(ast::Frame());
  if (!frame.counts_rows && (frame.start.value_or(0) != 0 || frame.end.value_or(0) != 0)) {
    return not_supported("A RANGE frame with an offset", position);
  }
  return frame;
}

}  // namespace

QueryResult<Term> TermBinder::bind_aggregate(const ast::Node& node, const Clause& operand_clause,
                                             const CallPlacer& place) {
  const bool has_filter = node.op == Op::filter && node.operands.size() == 2;
  const ast::Node& call = has_filter ? node.operands[0] : node;
  std::string name = callee_of(call).name;
  if (call.kind != ast::Node::Kind::call || !is_aggregate_name(name)) {
    return invalid_at(fmt::format("Unsupported function: {} is no aggregate that is known",
                                  call.name.empty() ? spelling_of(call.op) : call.name),
                      call.position);
  }
  std::vector<Term> operands;
  if (call.operands.size() != 1 || call.operands[0].kind != ast::Node::Kind::star) {
    CUVEE_ASSIGN(operands, bind_all(call.operands, operand_clause));
  }
  const auto make_call = reads_one_table && !node.window ? table_aggregate_call : aggregate_call;
  if (!has_filter) {
    return make_call(std::move(name), call.distinct, std::move(operands), place);
  }
  CUVEE_ASSIGN(const Expression condition, bind_condition(node.operands[1], operand_clause));
  return make_call(
      std::move(name), call.distinct, std::move(operands), [&](Term inner) -> QueryResult<Term> {
        inner.expression = Expression::call(
            Op::filter, {std::move(inner.expression), Expression::call(Op::is_true, {condition})});
        return is_aggregate(inner.expression) ? place(std::move(inner))
                                              : not_supported("FILTER (WHERE ...)", node.position);
      });
}

QueryResult<Term> TermBinder::bind_grouped(const ast::Node& node, const Clause& clause) {
  if (!clause.takes_aggregates) {
    return invalid_at(
        clause.name == inside_aggregate
            ? "Aggregate expressions cannot be nested"
            : fmt::format("Aggregate expression is illegal in {} clause", clause.name),
        node.position);
  }
  return bind_aggregate(node, {inside_aggregate}, [&](Term call) -> QueryResult<Term> {
    if (const std::size_t place = aggregate_calls_.add_once(call.expression);
        place < aggregates.size()) {
      return Term::of(aggregates[place]);
    }
    CUVEE_TRY(check_call_count(aggregates.size(), "aggregates", node.position));
    aggregates.push_back({binding_.names.fresh(std::string(call.expression.spelling())),
                          std::move(call.expression), call.type});
    return Term::of(aggregates.back());
  });
}

QueryResult<ast::Window> TermBinder::resolve_window(ast::Window window,
                                                    ast::Position position) const {
  // A window builds only on earlier windows, so this loop ends.
  for (std::span<const ast::NamedWindow> earlier = named_windows_; !window.base.empty();) {
    const auto base = std::ranges::find_if(earlier, [&](const ast::NamedWindow& named) {
      return equals_ignoring_case(named.name, window.base);
    });
    if (base == earlier.end()) {
      return invalid_at(fmt::format("Window '{}' not found", window.base), position);
    }
    if (!window.partition_by.empty() || (window.frame && base->window.frame) ||
        (!window.order_by.empty() && !base->window.order_by.empty())) {
      return invalid_at(fmt::format("A window repeats a clause of window '{}'", window.base),
                        position);
    }
    window.partition_by = base->window.partition_by;
    window.order_by = window.order_by.empty() ? base->window.order_by : window.order_by;
    window.frame = window.frame ? window.frame : base->window.frame;
    window.base = base->window.base;
    earlier = {earlier.begin(), base};
  }
  return window;
}

QueryResult<Term> TermBinder::bind_windowed(const ast::Node& node, const Clause& clause) {
  if (!clause.takes_windows) {
    return invalid_at(
        fmt::format("Windowed aggregate expression is illegal in {} clause", clause.name),
        node.position);
  }
  const std::string name(callee_of(node).spelling());
  if (node.ignores_nulls && name != "firstvalue" && name != "lastvalue") {
    return not_supported(fmt::format("IGNORE NULLS with {}", to_upper(node.name)), node.position);
  }
  CUVEE_ASSIGN(const ast::Window window, resolve_window(*node.window, node.position));
  CUVEE_ASSIGN(const ast::Frame frame, frame_of(window, name, node.position));
  const Clause inner{.name = "OVER", .takes_aggregates = true};
  CUVEE_ASSIGN(std::vector<Term> partition_by, bind_all(window.partition_by, inner));
  rel::Window wanted{expressions_of(std::move(partition_by))};
  CUVEE_ASSIGN(wanted.order_by, bind_order(window.order_by, inner, {}));

  const CallPlacer place = [&](Term call) -> QueryResult<Term> {
    auto rule = std::ranges::find_if(windows, [&](const rel::Window& other) {
      return other.partition_by == wanted.partition_by &&
             std::ranges::equal(other.order_by, wanted.order_by, sorts_alike);
    });
    if (rule == windows.end()) {
      CUVEE_TRY(binding_.spend_step(node.position));
      rule = windows.insert(rule, wanted);
    }
    for (const WindowCall& other : rule->calls) {
      if (other.column.expression == call.expression && other.frame == frame &&
          other.ignores_nulls == node.ignores_nulls) {
        return Term::of(other.column);
      }
    }
    CUVEE_TRY(check_call_count(rule->calls.size(), "calls over one window", node.position));
    rule->calls.push_back({{binding_.names.fresh(name), std::move(call.expression), call.type},
                           frame,
                           node.ignores_nulls});
    return Term::of(rule->calls.back().column);
  };
  if (!is_window_function(name)) {
    return bind_aggregate(node, inner, place);
  }
  CUVEE_ASSIGN(std::vector<Term> operands, bind_all(node.operands, inner));
  CUVEE_ASSIGN(Term call, window_call(name, std::move(operands)));
  return place(std::move(call));
}

}  // namespace cuvee
