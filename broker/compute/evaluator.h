#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "broker/compute/expression_list.h"
#include "broker/data/column.h"
#include "broker/data/query_error.h"
#include "broker/data/time_zone.h"
#include "broker/wire/request.h"

namespace cuvee {

/// The rules under which an expression is evaluated. One function library serves the broker, the
/// fake servers and ingestion, and these flags select the places where Pinot treats them
/// differently.
struct Semantics {
  /// The option enableNullHandling. Without it, a null row of the input reads as the value that
  /// lies under its flag, which should be the column's default. Only IS NULL sees the flag.
  bool null_handling = false;
  /// Whether + - * on two integers give a LONG, as in a broker. On a server they give a DOUBLE.
  bool integer_arithmetic = false;
  /// Whether + - * / % on INTs give an INT, and on LONGs a LONG, as in the multi-stage dialect. A
  /// result that does not fit fails, and a zero divisor gives null.
  bool sql_integers = false;
  /// The zone in which text is read as a TIMESTAMP, and a TIMESTAMP is written as text.
  DefaultZone zone = {};

  /// Pinot's servers have other code for many functions than its broker and its ingestion have.
  [[nodiscard]] bool is_server() const { return !integer_arithmetic; }
};

/// What each column of some batches holds. An expression that equals one of `columns` reads that
/// column, so `sum(a) / 2` can be evaluated over a batch that has `sum(a)`.
struct Layout {
  ExpressionList columns;
  std::vector<Type> types;

  /// A layout of plain columns, with the batch's names and types.
  [[nodiscard]] static Layout of(const Batch& batch);
  /// Appends a column, even if an equal one is there.
  void add(Expression column, Type type);
  [[nodiscard]] std::optional<std::size_t> find(const Expression& column) const {
    return columns.find(column);
  }
  /// A batch of no rows, with each column named as Pinot prints its expression.
  [[nodiscard]] Batch empty_batch() const;
};

/// A compiled, typed expression that is evaluated a column at a time. compile() turns an Expression
/// into a tree of constants, input columns and kernels, and checks all operand types, so that
/// evaluation can fail only on values. An evaluator is immutable, cheap to copy, and may be used
/// from any thread.
class Evaluator {
 public:
  /// Computes a column from its operands' columns, which all have the same size.
  using Kernel = std::function<QueryResult<Column>(std::span<const Column* const>)>;
  enum class Nulls : std::uint8_t {
    propagate,  ///< A row is null where any operand is, whatever the kernel gave.
    by_kernel,
  };

  /// Fails with 700 for an unknown function or a bad argument, and 710 for an unknown column.
  [[nodiscard]] static QueryResult<Evaluator> compile(const Expression& expression,
                                                      const Layout& layout, Semantics semantics);
  [[nodiscard]] static Evaluator constant(Value value);
  /// Applies `kernel` to the columns that `operands` give. Requires at least one operand.
  [[nodiscard]] static Evaluator apply(Type type, std::vector<Evaluator> operands, Kernel kernel,
                                       Nulls nulls = Nulls::propagate);

  /// A CASE. `branches` are a condition and a value in turn, and then the value for the rows that
  /// are left. Each sees only the rows that reach it. Every value must be of type `type`.
  [[nodiscard]] static Evaluator choose(Type type, std::vector<Evaluator> branches);

  [[nodiscard]] Type type() const;
  /// The value if this is a literal, and otherwise null.
  [[nodiscard]] const Value* constant_value() const;
  /// A copy of this evaluator whose input columns show their null flags even without null handling.
  /// Columns under a CASE still hide them.
  [[nodiscard]] Evaluator showing_nulls() const;

  /// Gives one row for each row of `input`, which must have the layout that was compiled for and at
  /// least one column. Fails with 200 for a value that it cannot compute.
  [[nodiscard]] QueryResult<Column> evaluate(const Batch& input) const;
  /// Evaluates as evaluate() does, but without a copy: the column lies either in `input` or in
  /// `scratch`.
  [[nodiscard]] QueryResult<const Column*> view(const Batch& input, Column& scratch) const;

 private:
  struct Node;
  explicit Evaluator(Node node);

  std::shared_ptr<const Node> node_;
};

/// What several evaluators give for one batch. It is valid for as long as that batch is.
class ColumnViews {
 public:
  [[nodiscard]] static QueryResult<ColumnViews> of(std::span<const Evaluator> evaluators,
                                                   const Batch& input);

  std::vector<const Column*> columns;

 private:
  std::unique_ptr<Column[]> scratch_;
};

[[nodiscard]] QueryResult<std::vector<Evaluator>> compile_all(
    std::span<const Expression> expressions, const Layout& layout, Semantics semantics);

/// The input for expressions that name no column.
[[nodiscard]] Batch one_row_batch();
/// The value of an expression that names no column, by a broker's rules.
[[nodiscard]] QueryResult<Value> evaluate_constant(const Expression& expression,
                                                   DefaultZone zone = {});

}  // namespace cuvee
