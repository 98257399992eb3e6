#include "broker/compute/evaluator.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "broker/compute/functions/functions.h"
#include "broker/runtime/allowance.h"

namespace cuvee {

Layout Layout::of(const Batch& batch) {
  Layout layout;
  for (std::size_t index = 0; index < batch.columns.size(); ++index) {
    layout.add(Expression::identifier(batch.names[index]), batch.columns[index].type());
  }
  return layout;
}

void Layout::add(Expression column, Type type) {
  columns.add(std::move(column));
  types.push_back(type);
}

Batch Layout::empty_batch() const {
  Batch batch;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    batch.add(to_string(columns[index]), Column(types[index]));
  }
  return batch;
}

/// A constant, a column of the input, or a kernel over operands.
struct Evaluator::Node {
  Type type = Type::unknown;
  std::optional<Value> constant = {};
  std::optional<std::size_t> column = {};
  /// Whether it is a column whose null flags are dropped, or a kernel over one.
  bool hides_nulls = false;
  std::vector<Evaluator> operands = {};
  Kernel kernel = {};
  Nulls nulls = Nulls::propagate;
  bool chooses = false;
};

namespace {

QueryResult<Column> evaluate_branches(Type type, std::span<const Evaluator> branches,
                                      const Batch& input) {
  Column values(type);  // The results, in the order in which their rows took a branch.
  std::vector<RowIndex> places(input.row_count());
  std::vector<RowIndex> open_rows(places.size());
  std::iota(open_rows.begin(), open_rows.end(), 0);
  Batch narrowed;
  const Batch* open = &input;
  for (std::size_t at = 0; !open_rows.empty(); at += 2) {
    const bool is_last = at + 1 == branches.size();
    const Evaluator condition = is_last ? Evaluator::constant(Value::boolean(true)) : branches[at];
    CUVEE_ASSIGN(const Column truths, condition.evaluate(*open));
    std::vector<RowIndex> taken;
    std::vector<RowIndex> left;
    for (RowIndex row = 0; row < open_rows.size(); ++row) {
      if (truths.integer(row) != 0 && !truths.is_null(row)) {
        places[open_rows[row]] = static_cast<RowIndex>(values.size() + taken.size());
        taken.push_back(row);
      } else {
        open_rows[left.size()] = open_rows[row];
        left.push_back(row);
      }
    }
    open_rows.resize(left.size());
    if (taken.empty()) {
      continue;
    }
    const Evaluator& branch = branches[is_last ? at : at + 1];
    if (const Value* value = branch.constant_value()) {
      values.append_all(Column::repeat(*value, taken.size()));
    } else {
      CUVEE_ASSIGN(const Column computed, branch.evaluate(open->take(taken)));
      values.append_all(computed);
    }
    spend_effort(left.size() * open->columns.size());
    narrowed = open->take(left);
    open = &narrowed;
  }
  return values.take(places);
}

}  // namespace

Evaluator::Evaluator(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

QueryResult<Evaluator> Evaluator::compile(const Expression& expression, const Layout& layout,
                                          Semantics semantics) {
  if (expression.is_literal()) {
    return constant(expression.value);
  }
  if (const std::optional<std::size_t> column = layout.find(expression)) {
    const Type type = layout.types[*column];
    return Evaluator(Node{.type = type,
                          .column = column,
                          .hides_nulls = !semantics.null_handling && type != Type::unknown});
  }
  if (expression.is_identifier()) {
    return QueryError{ErrorCode::unknown_column,
                      fmt::format("Unknown columnName '{}' found in the query", expression.name)};
  }
  CUVEE_ASSIGN(auto operands, compile_all(expression.operands, layout, semantics));
  return bind_function(expression.spelling(), std::move(operands), semantics);
}

Evaluator Evaluator::constant(Value value) {
  const Type type = value.type();
  return Evaluator(Node{.type = type, .constant = std::move(value)});
}

Evaluator Evaluator::apply(Type type, std::vector<Evaluator> operands, Kernel kernel, Nulls nulls) {
  CUVEE_ASSERT(!operands.empty(), "a kernel learns the number of rows from its operands");
  const bool hides_nulls = std::ranges::any_of(
      operands, [](const Evaluator& operand) { return operand.node_->hides_nulls; });
  return Evaluator(Node{.type = type,
                        .hides_nulls = hides_nulls,
                        .operands = std::move(operands),
                        .kernel = std::move(kernel),
                        .nulls = nulls});
}

Evaluator Evaluator::choose(Type type, std::vector<Evaluator> branches) {
  CUVEE_ASSERT(branches.size() % 2 == 1, "a choice ends with a value for the rows that are left");
  return Evaluator(Node{.type = type, .operands = std::move(branches), .chooses = true});
}

Type Evaluator::type() const { return node_->type; }

const Value* Evaluator::constant_value() const {
  return node_->constant ? &*node_->constant : nullptr;
}

Evaluator Evaluator::showing_nulls() const {
  if (!node_->hides_nulls) {
    return *this;
  }
  Node shown = *node_;
  shown.hides_nulls = false;
  for (Evaluator& operand : shown.operands) {
    operand = operand.showing_nulls();
  }
  return Evaluator(std::move(shown));
}

QueryResult<Column> Evaluator::evaluate(const Batch& input) const {
  Column scratch;
  CUVEE_ASSIGN(const Column* column, view(input, scratch));
  if (column != &scratch) {
    return *column;
  }
  return scratch;
}

QueryResult<const Column*> Evaluator::view(const Batch& input, Column& scratch) const {
  const Node& node = *node_;
  if (node.constant) {
    scratch = Column::repeat(*node.constant, input.row_count());
    spend_effort(scratch.byte_size() / bulk_bytes_per_effort);
    return &scratch;
  }
  if (node.column) {
    const Column& column = input.columns[*node.column];
    if (!node.hides_nulls || !column.has_nulls()) {
      return &column;
    }
    scratch = column;
    scratch.clear_nulls();
    return &scratch;
  }
  if (node.chooses) {
    CUVEE_ASSIGN(scratch, evaluate_branches(node.type, node.operands, input));
    return &scratch;
  }
  CUVEE_ASSIGN(const ColumnViews operands, ColumnViews::of(node.operands, input));
  for (const Column* operand : operands.columns) {
    spend_effort(operand->byte_size() / bulk_bytes_per_effort);
  }
  CUVEE_ASSIGN(scratch, node.kernel(operands.columns));
  if (node.nulls == Nulls::propagate) {
    for (const Column* operand : operands.columns) {
      copy_nulls(*operand, scratch);
    }
  }
  return &scratch;
}

QueryResult<ColumnViews> ColumnViews::of(std::span<const Evaluator> evaluators,
                                         const Batch& input) {
  ColumnViews views;
  views.scratch_ = std::make_unique<Column[]>(evaluators.size());
  views.columns.reserve(evaluators.size());
  for (std::size_t index = 0; index < evaluators.size(); ++index) {
    CUVEE_ASSIGN(const Column* column, evaluators[index].view(input, views.scratch_[index]));
    views.columns.push_back(column);
  }
  return views;
}

QueryResult<std::vector<Evaluator>> compile_all(std::span<const Expression> expressions,
                                                const Layout& layout, Semantics semantics) {
  std::vector<Evaluator> evaluators;
  evaluators.reserve(expressions.size());
  for (const Expression& expression : expressions) {
    CUVEE_ASSIGN(Evaluator evaluator, Evaluator::compile(expression, layout, semantics));
    evaluators.push_back(std::move(evaluator));
  }
  return evaluators;
}

Batch one_row_batch() { return {{"row"}, {Column::of_integers(Type::int32, {0})}}; }

QueryResult<Value> evaluate_constant(const Expression& expression, DefaultZone zone) {
  const Semantics in_broker{.null_handling = true, .integer_arithmetic = true, .zone = zone};
  CUVEE_ASSIGN(const Evaluator evaluator, Evaluator::compile(expression, {}, in_broker));
  CUVEE_ASSIGN(const Column column, evaluator.evaluate(one_row_batch()));
  return column.value(0);
}

}  // namespace cuvee
