#include "sim/explore/queries/queries.h"

#include <algorithm>

namespace cuvee::sim {
namespace {

/// Adds up to `count` terms that are not yet in the list.
template <class Draw>
void add_terms(std::vector<Term>& terms, int count, const Draw& draw) {
  for (; count > 0; --count) {
    Term term = draw();
    if (std::ranges::count(terms, term) == 0) {
      terms.push_back(std::move(term));
    }
  }
}

void draw_order(QueryTree& query, const std::vector<Term>& candidates, bool has_nulls, Dice& dice) {
  using Spelling = QueryTree::SortKey::Spelling;
  std::vector<Term> terms;
  add_terms(terms, dice.one_of({0, 1, 1, 2, 3}), [&] { return dice.pick(candidates); });
  for (Term& term : terms) {
    QueryTree::SortKey& key = query.order_by.emplace_back(QueryTree::SortKey{std::move(term)});
    key.descending = dice.percent(40);
    if (!query.distinct) {
      key.spelling = dice.one_of(
          {Spelling::expression, Spelling::expression, Spelling::alias, Spelling::ordinal});
    }
    if (has_nulls && dice.percent(30)) {
      key.nulls_first = dice.percent(50);
    }
  }
}

void draw_limit(QueryTree& query, Dice& dice) {
  if (dice.percent(80)) {
    query.limit = dice.one_of({1, 2, 3, 5, 100, 100, 1000, 1000});
  }
  if (!query.distinct && dice.percent(3)) {
    query.limit = 0;
  }
  if (dice.percent(10)) {
    query.offset = dice.between(1, 4);
  }
}

/// A multi-stage query groups by elements only in the SELECTs that RelationMaker draws for that.
Term draw_group_key(TermMaker& terms, SqlMode mode, Dice& dice) {
  std::optional<TypedTerm> elements =
      !mode.multi_stage && dice.percent(15) ? terms.element_key() : std::nullopt;
  return elements ? std::move(elements->term) : terms.key();
}

/// Gives the terms that it may be sorted by.
std::vector<Term> draw_grouping(QueryTree& query, TermMaker& terms, SqlMode mode, Dice& dice) {
  add_terms(query.group_by, dice.one_of({1, 1, 2}),
            [&] { return draw_group_key(terms, mode, dice); });
  query.select = dice.some_of(query.group_by, 90);
  const int aggregates = dice.one_of({query.select.empty() ? 1 : 0, 1, 1, 1, 2, 3});
  add_terms(query.select, aggregates, [&] { return terms.aggregate(); });
  if (dice.percent(25)) {
    query.having = terms.condition_on_groups(query.group_by);
  }
  std::vector<Term> sortable = query.select;
  sortable.insert(sortable.end(), query.group_by.begin(), query.group_by.end());
  if (aggregates > 0) {
    sortable.push_back(terms.aggregate());
  }
  add_terms(query.select, dice.one_of({0, 1, 1}), [&] {
    return dice.percent(70) ? terms.output_aggregate() : terms.output_of_groups(query.group_by);
  });
  return sortable;
}

}  // namespace

QueryTree draw_query(const Pools& columns, SqlMode mode, Dice& dice) {
  QueryTree query;
  if (std::ranges::none_of(columns, TermMaker::can_query)) {
    query.select = {count_of_rows()};
    return query;
  }
  TermMaker terms(columns, mode, dice);
  if (dice.percent(45)) {
    query.where = terms.condition();
  }
  const int kind = dice.between(0, 99);
  if (kind < 35) {
    add_terms(query.select, dice.between(1, 3),
              [&] { return dice.percent(55) ? terms.aggregate() : terms.output_aggregate(); });
    if (dice.percent(5)) {
      query.having = alike(Term::Sort::condition, dice.one_of({"COUNT(*) > 2", "COUNT(*) < 9"}));
    }
    return query;
  }
  std::vector<Term> sortable;
  if (kind < 65) {
    sortable = draw_grouping(query, terms, mode, dice);
  } else if (kind < 75) {
    query.distinct = true;
    add_terms(query.select, dice.between(1, 2), [&] { return draw_group_key(terms, mode, dice); });
    sortable = query.select;
  } else {
    add_terms(sortable, 3, [&] { return terms.key(); });
    if (dice.percent(80)) {
      query.select = dice.some_of(sortable, 50);
      add_terms(query.select, dice.between(1, 2), [&] { return terms.output(); });
    }
  }
  draw_order(query, sortable, mode.has_nulls(), dice);
  draw_limit(query, dice);
  return query;
}

}  // namespace cuvee::sim
