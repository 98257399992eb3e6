#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/bind/relation.h"
#include "broker/execute/workspace.h"

namespace cuvee {

class Operator;
using OperatorPtr = std::shared_ptr<const Operator>;

/// A step of a plan, run in the broker. It is immutable.
class Operator {
 public:
  virtual ~Operator() = default;

  /// Runs the inputs, and then this step.
  [[nodiscard]] QueryResult<Batch> run(Execution& execution) const;
  /// The same rows, left in the parts in which they came.
  [[nodiscard]] virtual QueryResult<std::vector<Batch>> run_in_parts(Execution& execution) const;
  /// One line for EXPLAIN.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// The leaf that it reads, if it is a scan.
  [[nodiscard]] virtual std::optional<std::size_t> leaf() const { return std::nullopt; }

  /// Where the workspace keeps its rows, if several steps read them.
  [[nodiscard]] virtual std::optional<std::size_t> slot() const { return std::nullopt; }

  /// The rows that it will give, if that is known before it runs. Adds to `pairs` those that the
  /// nested loops in and below it have before them.
  [[nodiscard]] std::optional<double> foresee(const Workspace& work, double& pairs) const;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<OperatorPtr>& inputs() const { return inputs_; }

 protected:
  Operator(Layout layout, std::vector<OperatorPtr> inputs)
      : layout_(std::move(layout)), inputs_(std::move(inputs)) {}

  /// Counts the rows that it gives, once their bytes count as held.
  [[nodiscard]] QueryStatus note_emitted(Workspace& work, std::size_t rows) const;

 private:
  /// What apply() is given: unless overridden, the rows of each of inputs().
  [[nodiscard]] virtual QueryResult<std::vector<Batch>> run_inputs(Execution& execution) const;
  [[nodiscard]] virtual QueryResult<Batch> apply(std::vector<Batch> inputs,
                                                 Execution& execution) const = 0;
  [[nodiscard]] virtual std::optional<double> foresee_rows(std::span<const double> /*input_rows*/,
                                                           const Workspace& /*work*/,
                                                           double& /*pairs*/) const {
    return std::nullopt;
  }

  Layout layout_;
  std::vector<OperatorPtr> inputs_;
};

/// All the replies to a leaf, one after another.
[[nodiscard]] OperatorPtr make_scan(const Leaf& leaf, std::size_t leaf_index);
/// From rows of the layout `grouping.states` to those of `grouping.finals`.
[[nodiscard]] OperatorPtr make_merge(OperatorPtr input, Grouping grouping);
/// From rows of the layout that `grouping` was compiled for to those of `grouping.finals`.
[[nodiscard]] OperatorPtr make_aggregate(OperatorPtr input, Grouping grouping);
/// `filter` is as servers take it.
[[nodiscard]] QueryResult<OperatorPtr> make_filter(OperatorPtr input, const Expression& filter,
                                                   Semantics semantics);
/// Keeps the first `count` rows.
[[nodiscard]] QueryResult<OperatorPtr> make_sort(OperatorPtr input, std::vector<SortKey> keys,
                                                 std::size_t count, Semantics semantics);
[[nodiscard]] OperatorPtr make_limit(OperatorPtr input, std::size_t offset, std::size_t limit);
/// `evaluators` has one for each column, over the input's layout. It moves from `columns`.
[[nodiscard]] OperatorPtr make_project(OperatorPtr input, std::span<Definition> columns,
                                       std::vector<Evaluator> evaluators);

/// The row numbers and the sorted copy of the first `count` rows.
[[nodiscard]] std::size_t bytes_to_sort(const Batch& rows, std::size_t count);

/// As Pinot prints them, with commas between.
[[nodiscard]] std::string join_expressions(std::span<const Expression> expressions);

}  // namespace cuvee
