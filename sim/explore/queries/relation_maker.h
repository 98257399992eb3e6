#pragma once

#include <string>
#include <vector>

#include "sim/explore/queries/relations.h"
#include "sim/explore/queries/terms.h"

namespace cuvee::sim {

/// Draws the parts of a multi-stage query that give rows. Each has one right answer, however ties
/// are broken. What SQLite lacks, such as an as-of join, is modelled with what it has.
class RelationMaker {
 public:
  struct Rows {
    Term term;
    Pools columns;
  };

  /// The query may scan tables `scans_max` times, which bounds the size of a product.
  RelationMaker(std::vector<NamedPools> tables, int scans_max, SqlMode mode, Dice& dice);

  /// Draws a WITH clause, whose query later draws may read.
  Term with_clause();
  /// Draws what follows FROM. Its conditions may read `outer`, the columns of enclosing queries.
  Rows from(int depth, const Pools& outer);
  /// Draws a condition, with a subquery in it if a scan is left for one.
  Term condition(const Pools& columns, int depth);

 private:
  using Sort = Term::Sort;
  using Items = std::vector<TypedTerm>;

  /// Draws the FROM and WHERE clauses of a SELECT.
  Rows body(int depth, Pools outer);
  Rows source(int depth, const Pools& outer);
  Rows table();
  Rows values();
  Rows aliased(Rows rows, const std::string& form);
  Term join_condition(const Pools& left, const Pools& right);
  Term subquery_test(const Pools& columns, int depth);
  TypedTerm scalar_subquery(const Pools& outer, int depth);

  // Each function of this group draws a whole SELECT.
  Rows query(int depth, const Pools& outer);
  Rows projection(int depth, const Pools& outer);
  Rows first_rows(int depth, const Pools& outer);
  Rows groups(int depth, const Pools& outer);
  Rows window(int depth, const Pools& outer);
  Rows set_operation(int depth, const Pools& outer);
  Rows join_using();
  Rows join_as_of();
  Rows join_lateral(int depth);
  Rows join_by_where(int depth);
  Rows elements();
  Rows library_window();
  Rows qualified(int depth, const Pools& outer);

  /// Draws FIRST_VALUE or LAST_VALUE with IGNORE NULLS.
  TypedTerm edge_ignoring_nulls(const TypedTerm& integer, Term window);

  /// Makes a select list in which each item has a new name.
  Rows name_items(Items items, Sort sort = Sort::list);
  Rows select(Items items, Term rest);
  Items some_columns(const Pools& columns);
  Term sort_keys(const Items& keys);
  Term maybe(unsigned chance, const std::string& words);
  std::string fresh_name(char letter) { return letter + std::to_string(++names_); }
  [[nodiscard]] TermMaker terms(const Pools& columns) const { return {columns, mode_, dice_}; }
  /// Takes one of the scans that are left, for a further table.
  bool may_read_another();

  std::vector<NamedPools> tables_;
  int scans_left_;
  SqlMode mode_;
  Dice& dice_;
  int names_ = 0;
};

/// Joins the terms with commas. The shrinker may drop any of them if they and `sort` are
/// Sort::list.
[[nodiscard]] Term list_of(std::vector<Term> terms, Term::Sort sort = Term::Sort::other);

}  // namespace cuvee::sim
