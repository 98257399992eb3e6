#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/explore/queries/relation_maker.h"

// SELECTs that SQLite must say in other words, or that suit only a plain table.

namespace cuvee::sim {

/// ARRAY_TO_MV() needs its table's servers to compute the filter or the groups.
RelationMaker::Rows RelationMaker::elements() {
  Rows input = table();
  TermMaker maker = terms(input.columns);
  const std::optional<Term> test = maker.element_match();
  Term where = test && dice_.percent(60) ? alike(Sort::optional, " WHERE {0}", {*test}) : Term();
  std::optional<TypedTerm> key = dice_.percent(50) ? maker.element_key() : std::nullopt;
  if (!key) {
    return select(some_columns(input.columns),
                  alike(Sort::other, "FROM {0}{1}", {std::move(input.term), std::move(where)}));
  }
  Term rest = {Sort::other,
               "FROM {0}{1} GROUP BY {2}",
               "FROM {0}" + key->term.model_joins + "{1} GROUP BY {2}",
               {std::move(input.term), std::move(where), key->term}};
  return select({*std::move(key), {count_of_rows(), pool_of_numbers(Type::int64)}},
                std::move(rest));
}

/// A model computes the aggregate anew for each row, so the rows are those of one table.
RelationMaker::Rows RelationMaker::library_window() {
  Rows input = table();
  TermMaker maker = terms(input.columns);
  Items items = some_columns(input.columns);
  const Term over = alike(Sort::other, " OVER (PARTITION BY {0})", {maker.typed_column().term});
  if (std::optional<TypedTerm> call = maker.library_aggregate(over)) {
    items.push_back(*std::move(call));
  }
  return select(std::move(items), alike(Sort::other, "FROM {0}", {std::move(input.term)}));
}

/// Keeps the first rows of each partition, by QUALIFY over a named window.
RelationMaker::Rows RelationMaker::qualified(int depth, const Pools& outer) {
  Rows input = body(depth, outer);
  const Items items = some_columns(input.columns);
  Term window = alike(Sort::other, "PARTITION BY {0} ORDER BY {1}",
                      {terms(input.columns).typed_column().term, sort_keys(items)});
  const std::string call = dice_.one_of({"ROW_NUMBER()", "RANK()", "DENSE_RANK()"});
  const std::string test = dice_.one_of({"= 1", "<= 2", "> 1"});
  Rows rows = name_items(items, Sort::other);
  std::vector<std::string> names;
  for (const ColumnPool& column : rows.columns) {
    names.push_back(spell_name(column.field.name));
  }
  rows.term = {
      Sort::other,
      fmt::format("SELECT {{0}} {{1}} WINDOW named AS ({{2}}) QUALIFY {} OVER named {}", call,
                  test),
      fmt::format("SELECT {} FROM (SELECT {{0}}, {} OVER ({{2}}) AS place {{1}}) WHERE place {}",
                  fmt::join(names, ", "), call, test),
      {std::move(rows.term), std::move(input.term), std::move(window)}};
  return rows;
}

/// The window's frame must be short, since the model lists its values for each row.
TypedTerm RelationMaker::edge_ignoring_nulls(const TypedTerm& integer, Term window) {
  const bool is_first = dice_.percent(50);
  return {
      {Sort::other,
       is_first ? "FIRST_VALUE({0}) IGNORE NULLS{1}" : "LAST_VALUE({0}) IGNORE NULLS{1}",
       fmt::format("CAST(json_extract('[' || group_concat({{0}}){{1}} || ']', '$[{}]') AS BIGINT)",
                   is_first ? "0" : "#-1"),
       {integer.term, std::move(window)}},
      integer.pool};
}

/// Tables with commas between them, which the planner joins in an order of its own.
RelationMaker::Rows RelationMaker::join_by_where(int depth) {
  Rows all = source(depth, {});
  std::optional<Term> test;
  do {
    Rows next = source(depth, {});
    Term link = terms(all.columns).link(next.columns);
    test = test ? alike(Sort::condition, "{0} AND {1}", {*std::move(test), std::move(link)})
                : std::move(link);
    all.term = alike(Sort::source, "{0}, {1}", {std::move(all.term), std::move(next.term)});
    all.columns.insert(all.columns.end(), next.columns.begin(), next.columns.end());
  } while (dice_.percent(70) && may_read_another());
  return select(some_columns(all.columns),
                alike(Sort::other, "FROM {0} WHERE {1}", {std::move(all.term), *std::move(test)}));
}

}  // namespace cuvee::sim
