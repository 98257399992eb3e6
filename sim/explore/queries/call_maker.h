#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sim/explore/queries/signatures.h"
#include "sim/explore/queries/terms.h"

namespace cuvee::sim {

/// Draws calls of the function library from the signatures of its entries. Each call is first tried
/// on the values of its operands and on awkward ones of their types, and is drawn again if it
/// fails. Its model calls the same entry over all the rows in one place, so every plan, dialect and
/// layout of the rows is held to one answer.
class CallMaker {
 public:
  struct Call : TypedTerm {
    bool is_constant = false;
    /// Whether both dialects compare, group and sort its values alike. Otherwise it suits only the
    /// outermost select list.
    bool is_comparable = true;
    bool is_modest = false;  ///< Its column holds_modest_numbers(), unlike the values in its pool.
  };

  /// Operands are drawn from `inputs`. `condition` draws a condition that may stand beside them.
  /// `reads_groups` says that the inputs are keys and aggregates, over which the broker computes.
  CallMaker(std::vector<TypedTerm> inputs, std::function<Term()> condition, SqlMode mode,
            bool reads_groups, Dice& dice);

  /// Draws a function of one row. Gives nothing if the entry that came up suits no input.
  std::optional<Call> function();
  /// Draws an aggregate. Given `over`, it draws a window function over whole partitions.
  std::optional<Call> aggregate(const std::optional<Term>& over = {});

 private:
  using Sort = Term::Sort;
  using TypeTest = std::function<bool(Type)>;

  const Signature& draw_signature(std::span<const Signature> all);
  std::optional<Call> call_of(const Signature& signature, int depth);
  std::vector<const Parameter*> draw_parameters(const Signature& signature);
  Call operand_for(const Parameter& parameter, std::span<const Call> earlier, int depth);
  /// Draws an input whose type passes the test.
  std::optional<Call> input(const TypeTest& suits);
  /// Draws a call whose result has the type of that letter.
  std::optional<Call> nested_call(char letter, int depth);
  /// Draws one of the literals, or a CASE that chooses between two by row.
  Call among(const std::vector<Value>& literals, unsigned varying_percent);
  /// Computes the call over each combination of its operands' values, and gives the results.
  [[nodiscard]] std::optional<ColumnPool> try_call(const std::string& name,
                                                   std::span<const Call> operands) const;
  /// Makes the term of a function. `name` is the entry's, and `spelling` the call in Pinot's SQL.
  [[nodiscard]] std::optional<Call> make_call(const std::string& name, const std::string& spelling,
                                              std::vector<Call> operands) const;
  [[nodiscard]] bool is_on_server(std::span<const Call> operands) const;
  /// Spells the call for a model. `columns` is how each operand that is no constant is passed.
  [[nodiscard]] std::string model_of(const std::string& name, std::span<const Call> operands,
                                     const std::string& columns) const;
  /// Casts an integer to a LONG in the multi-stage dialect, which has types of its own.
  [[nodiscard]] Call widened(Call call) const;

  // These three are in call_maker_aggregates.cpp.
  std::optional<Call> aggregate_of(const Signature& signature, const std::optional<Term>& over);
  std::optional<Call> aggregated_operand(const Parameter& parameter, const Signature& signature,
                                         std::span<const Call> earlier, bool is_added);
  Term draw_filter(const std::string& name, std::span<const Call> operands);

  std::vector<TypedTerm> inputs_;
  std::function<Term()> condition_;
  SqlMode mode_;
  bool reads_groups_;
  Dice& dice_;
};

}  // namespace cuvee::sim
