#pragma once

#include <string>
#include <vector>

#include "sim/explore/relations.h"
#include "sim/explore/terms.h"

namespace cuvee::sim {

/// Draws the parts of a multi-stage query that give rows. Each has one right answer, however ties
/// are broken. What SQLite lacks, such as an as-of join, is modelled with what it has.
class RelationMaker {
 public:
  struct Rows {
    Term term;
    Pools columns;
  };

  /// Tables may be read `readings_max` times, which bounds the size of a product.
  RelationMaker(std::vector<NamedPools> tables, int readings_max, SqlMode mode, Dice& dice);

  /// A WITH clause, whose query later draws may read.
  Term with_clause();
  /// What stands after FROM. Its conditions may read `outer`, the columns of enclosing queries.
  Rows from(int depth, const Pools& outer);
  /// A condition with a subquery in it, if there is a reading left for one.
  Term condition(const Pools& columns, int depth);

 private:
  using Sort = Term::Sort;
  using Items = std::vector<TypedTerm>;

  /// Its term is the FROM and WHERE clauses.
  Rows body(int depth, const Pools& outer);
  Rows source(int depth, const Pools& outer);
  Rows table();
  Rows values();
  Rows aliased(Rows rows, const std::string& form);
  Term join_condition(const Pools& left, const Pools& right);
  Term subquery_test(const Pools& columns, int depth);
  TypedTerm scalar_subquery(const Pools& outer, int depth);

  // Each of these is a whole SELECT.
  Rows query(int depth, const Pools& outer);
  Rows projection(int depth, const Pools& outer);
  Rows first_rows(int depth, const Pools& outer);
  Rows groups(int depth, const Pools& outer);
  Rows window(int depth, const Pools& outer);
  Rows set_operation(int depth, const Pools& outer);
  Rows join_using();
  Rows join_as_of();
  Rows join_lateral(int depth);

  /// Its term is the select list, in which each item has a new name.
  Rows name_items(Items items, Sort sort = Sort::list);
  Rows select(Items items, Term rest);
  Items some_columns(const Pools& columns);
  Term sort_keys(const Items& keys);
  Term maybe(unsigned chance, const std::string& words);
  std::string fresh_name(char letter) { return letter + std::to_string(++names_); }
  [[nodiscard]] TermMaker terms(const Pools& columns) const { return {columns, mode_, dice_}; }
  /// Takes one of the readings that are left, for a further table.
  bool may_read_another();

  std::vector<NamedPools> tables_;
  int readings_left_;
  SqlMode mode_;
  Dice& dice_;
  int names_ = 0;
};

/// The terms with commas between. With Sort::list, and items of that sort, any may be dropped.
[[nodiscard]] Term list_of(std::vector<Term> terms, Term::Sort sort = Term::Sort::other);

}  // namespace cuvee::sim
