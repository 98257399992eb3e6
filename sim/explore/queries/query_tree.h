#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cuvee::sim {

/// A part of a query, spelt both for Pinot and for SQLite.
struct Term {
  /// The shrinker may replace a term by an operand of the same sort, unless the sort is `other`. It
  /// may remove an optional term.
  enum class Sort { number, text, condition, aggregate, list, source, optional, other };

  Sort sort = Sort::other;
  /// If it has operands, {0}, {1} and so on stand for them.
  std::string sql;
  std::string model;
  std::vector<Term> operands = {};
  /// The alias that it gives to a column or a source. It must stay while another term reads that.
  std::string defines = {};
  std::vector<std::string> reads = {};
  /// What a model adds to its FROM to group by this term, which is the elements of a list.
  std::string model_joins = {};

  bool operator==(const Term&) const = default;
};

struct QueryTree {
  struct SortKey {
    /// An alias or an ordinal is used only while the term is in the select list.
    enum class Spelling { expression, alias, ordinal };

    Term term;
    Spelling spelling = Spelling::expression;
    bool descending = false;
    std::optional<bool> nulls_first = {};
  };

  std::string prefix;  ///< SET statements.
  std::string table;   ///< As the SQL names it.
  std::string model_table;
  Term with = {};                 ///< The whole clause, if there is one.
  std::optional<Term> from = {};  ///< In a multi-stage query, it replaces `table`.
  bool distinct = false;
  std::vector<Term> select;  ///< Empty for *.
  std::optional<Term> where;
  std::vector<Term> group_by;
  std::optional<Term> having;
  std::vector<SortKey> order_by;
  std::optional<int> limit;  ///< When absent, a single-stage query gives 10 rows.
  int offset = 0;
  std::string suffix;  ///< OPTION(...).
};

[[nodiscard]] std::string to_sql(const QueryTree& query);
[[nodiscard]] std::string to_model(const QueryTree& query);

/// The tables and aliases that a multi-stage query reads. A WITH query counts only if it is read.
[[nodiscard]] std::set<std::string> names_read(QueryTree query);

/// Gives the valid queries that are one step simpler, the largest step first.
[[nodiscard]] std::vector<QueryTree> simplify(const QueryTree& query);

/// A term that both dialects spell in the same way.
[[nodiscard]] Term alike(Term::Sort sort, const std::string& spelling,
                         std::vector<Term> operands = {});
[[nodiscard]] Term count_of_rows();

}  // namespace cuvee::sim
