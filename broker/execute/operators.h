#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/bind/relation.h"
#include "broker/compute/key_index.h"
#include "broker/execute/workspace.h"

namespace cuvee {

class Operator;
using OperatorPtr = std::shared_ptr<const Operator>;

/// A node of a physical plan, which the broker runs. It takes the whole output of its inputs and
/// gives one batch. Operators are immutable: the replies of servers and all other state of a run
/// are in its Workspace, so one plan can be run many times and from any thread.
class Operator {
 public:
  virtual ~Operator() = default;

  /// Runs the inputs, and then this operator.
  [[nodiscard]] QueryResult<Batch> run(Execution& execution) const;
  /// Gives the rows of run(), but leaves the replies of servers as separate batches.
  [[nodiscard]] virtual QueryResult<std::vector<Batch>> run_in_parts(Execution& execution) const;
  /// One line for EXPLAIN.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// The leaf that a scan reads. Nothing for any other operator.
  [[nodiscard]] virtual std::optional<std::size_t> leaf() const { return std::nullopt; }

  /// Where the workspace keeps its rows, if several operators read them.
  [[nodiscard]] virtual std::optional<std::size_t> slot() const { return std::nullopt; }

  /// The number of rows that the operator will give, if that is known before it runs. Adds to
  /// `pairs` the pairs of rows that nested-loop joins will try, here and in the inputs.
  [[nodiscard]] std::optional<double> estimate_rows(const Workspace& work, double& pairs) const;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<OperatorPtr>& inputs() const { return inputs_; }

 protected:
  Operator(Layout layout, std::vector<OperatorPtr> inputs)
      : layout_(std::move(layout)), inputs_(std::move(inputs)) {}

  /// Records the number of output rows. Their bytes must already count as held.
  [[nodiscard]] QueryStatus record_output(Workspace& work, std::size_t rows) const;

 private:
  /// What apply() is given: unless overridden, the rows of each of inputs().
  [[nodiscard]] virtual QueryResult<std::vector<Batch>> run_inputs(Execution& execution) const;
  [[nodiscard]] virtual QueryResult<Batch> apply(std::vector<Batch> inputs,
                                                 Execution& execution) const = 0;
  [[nodiscard]] virtual std::optional<double> estimate_from_inputs(
      std::span<const double> /*input_rows*/, const Workspace& /*work*/, double& /*pairs*/) const {
    return std::nullopt;
  }

  Layout layout_;
  std::vector<OperatorPtr> inputs_;
};

/// Gives all the replies to a leaf, one after another.
[[nodiscard]] OperatorPtr make_scan(const Leaf& leaf, std::size_t leaf_index);
/// Merges the servers' partial groups, from the layout `grouping.states` to `grouping.finals`.
[[nodiscard]] OperatorPtr make_merge(OperatorPtr input, Grouping grouping);
/// Groups rows in the broker, and gives them in the layout `grouping.finals`.
[[nodiscard]] OperatorPtr make_aggregate(OperatorPtr input, Grouping grouping);
/// `filter` is in the form that to_filter gives.
[[nodiscard]] QueryResult<OperatorPtr> make_filter(OperatorPtr input, const Expression& filter,
                                                   Semantics semantics);
/// Sorts, and keeps the first `count` rows.
[[nodiscard]] QueryResult<OperatorPtr> make_sort(OperatorPtr input, std::vector<SortKey> keys,
                                                 std::size_t count, Semantics semantics);
[[nodiscard]] OperatorPtr make_limit(OperatorPtr input, std::size_t offset, std::size_t limit);
using Describer = std::function<std::string()>;
using Applier = std::function<QueryResult<Batch>(std::vector<Batch> inputs, Execution& execution)>;

/// An operator that needs no more than describe() and apply(), which these two functions give.
[[nodiscard]] OperatorPtr make_operator(Layout layout, std::vector<OperatorPtr> inputs,
                                        Describer describe, Applier apply);

/// Adds to `output` the columns of `input` that are needed, and gives their positions in `input`.
std::vector<std::size_t> choose_columns(const Layout& input, const ColumnNames& needed,
                                        Layout& output);

/// The number that `index` gives each row. The caller holds `scratch_bytes` meanwhile.
[[nodiscard]] QueryResult<std::vector<GroupId>> number_rows(const Batch& rows, KeyIndex& index,
                                                            std::size_t scratch_bytes,
                                                            const Execution& execution);

/// The memory that a sort needs for its row numbers and its copy of the first `count` rows.
[[nodiscard]] std::size_t bytes_to_sort(const Batch& rows, std::size_t count);

/// Prints expressions as Pinot does, with commas between them.
[[nodiscard]] std::string join_expressions(std::span<const Expression> expressions);

// The operators of multi-stage plans. Their layouts are plain columns with unique names.

/// Computes `columns`, under their names. Requires at least one column.
[[nodiscard]] QueryResult<OperatorPtr> make_select(OperatorPtr input,
                                                   std::span<const Definition> columns);
[[nodiscard]] OperatorPtr make_values(std::span<const Definition> columns, Batch rows);
/// Runs `input` once, however many operators read it. No other such operator of the plan has this
/// `slot`.
[[nodiscard]] OperatorPtr make_shared_operator(const OperatorPtr& input, std::size_t slot);
/// Requires inputs that all have the same layout.
[[nodiscard]] OperatorPtr make_set_operation(const std::vector<OperatorPtr>& inputs,
                                             ast::Query::Kind operation, bool keeps_duplicates);

/// Gives the `needed` columns of its inputs, or one column if none is needed. With `rows_wanted`,
/// it may end once it has that many rows.
[[nodiscard]] QueryResult<OperatorPtr> make_join(OperatorPtr left, OperatorPtr right,
                                                 const rel::Join& rule, const ColumnNames& needed,
                                                 std::optional<std::size_t> rows_wanted);
/// Adds a column for each call. Rows come out by partition, each in the window's order.
[[nodiscard]] QueryResult<OperatorPtr> make_window(OperatorPtr input, const rel::Window& rule);

}  // namespace cuvee
