#include "sim/explore/queries/relations.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/explore/queries/queries.h"
#include "sim/explore/queries/relation_maker.h"

// Sources, joins and subqueries. The SELECTs among them are in relation_queries.cpp and
// relation_forms.cpp.

namespace cuvee::sim {
namespace {

constexpr double product_rows_max = 200'000;
constexpr int query_depth_max = 2;

Pools both_of(Pools first, const Pools& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Term list_of(std::vector<Term> terms, Term::Sort sort) {
  Term list = std::move(terms[0]);
  for (Term& term : std::span(terms).subspan(1)) {
    list = alike(sort, "{0}, {1}", {std::move(list), std::move(term)});
  }
  return list;
}

RelationMaker::RelationMaker(std::vector<NamedPools> tables, int scans_max, SqlMode mode,
                             Dice& dice)
    : tables_(std::move(tables)), scans_left_(scans_max - 1), mode_(mode), dice_(dice) {}

bool RelationMaker::may_read_another() { return scans_left_-- > 0; }

Term RelationMaker::maybe(unsigned chance, const std::string& words) {
  return dice_.percent(chance) ? alike(Sort::optional, words) : Term();
}

Term RelationMaker::with_clause() {
  // It reads one table, so that it can stand for one.
  const int scans = std::exchange(scans_left_, 0);
  Rows rows = query(0, {});
  scans_left_ = scans;
  const std::string name = fresh_name('w');
  tables_.insert(tables_.end(), tables_.size(), {name, std::move(rows.columns)});
  Term clause = alike(Sort::optional, "WITH " + name + " AS ({0}) ", {std::move(rows.term)});
  clause.defines = name;
  return clause;
}

RelationMaker::Rows RelationMaker::aliased(Rows rows, const std::string& form) {
  const std::string alias = fresh_name('t');
  rows.term = alike(Sort::source, form + " " + alias, {std::move(rows.term)});
  rows.term.defines = alias;
  for (ColumnPool& column : rows.columns) {
    column.source = alias;
  }
  return rows;
}

RelationMaker::Rows RelationMaker::table() {
  const NamedPools& table = dice_.pick(tables_);
  Term name{.sql = table.table,
            .model = table.model_table.empty() ? table.table : table.model_table,
            .reads = {table.table}};
  return aliased({std::move(name), table.pools}, "{0}");
}

RelationMaker::Rows RelationMaker::values() {
  const Pools& pools = tables_[0].pools;
  ColumnPool pool = dice_.pick(pools);
  if (pool.field.type != Type::string) {
    pool = pool_of_numbers(Type::int32);
  }
  std::vector<Term> rows(dice_.between(1, 4));
  for (Term& row : rows) {
    row = alike(Sort::list, "({0})", {terms(pools).literal(pool)});
  }
  pool.field.name = fresh_name('v');
  pool.is_computed = true;
  const std::string name = spell_name(pool.field.name);
  return aliased({{Sort::other,
                   "SELECT * FROM (VALUES {0}) listed(" + name + ")",
                   "SELECT column1 AS " + name + " FROM (VALUES {0})",
                   {list_of(std::move(rows), Sort::list)}},
                  {std::move(pool)}},
                 "({0})");
}

RelationMaker::Rows RelationMaker::source(int depth, const Pools& outer) {
  if (depth > 0 && dice_.percent(50)) {
    return aliased(query(depth - 1, outer), "({0})");
  }
  return dice_.percent(3) ? values() : table();
}

Term RelationMaker::join_condition(const Pools& left, const Pools& right) {
  Term link = terms(left).link(right);
  if (dice_.percent(60)) {
    return link;
  }
  const Pools both = both_of(left, right);
  // SQLite 3.40 takes a constant in ON for the whole query's, unless it holds a subquery.
  Term more = dice_.percent(50)
                  ? terms(left).link(right)
                  : Term{Sort::other, "{0}", "({0} OR (SELECT 0))", {terms(both).condition(1)}};
  return alike(Sort::condition, dice_.percent(85) ? "{0} AND {1}" : "({0} OR {1})",
               {std::move(link), std::move(more)});
}

RelationMaker::Rows RelationMaker::from(int depth, const Pools& outer) {
  Rows rows = source(depth, outer);
  for (unsigned chance = 45; dice_.percent(chance) && may_read_another(); chance = 30) {
    Rows right = source(depth, outer);
    if (dice_.percent(8)) {
      rows.term =
          alike(Sort::source, "{0} CROSS JOIN {1}", {std::move(rows.term), std::move(right.term)});
    } else {
      Term kind = maybe(60, dice_.one_of({"LEFT ", "LEFT ", "RIGHT ", "FULL "}));
      rows.term = alike(Sort::source, "{0} {1}JOIN {2} ON {3}",
                        {std::move(rows.term), std::move(kind), std::move(right.term),
                         join_condition(rows.columns, right.columns)});
    }
    rows.columns = both_of(std::move(rows.columns), right.columns);
  }
  return rows;
}

RelationMaker::Rows RelationMaker::body(int depth, Pools outer) {
  // The outer columns that a subquery reads become keys, which no array can be.
  std::erase_if(outer, [](const ColumnPool& pool) { return is_array(pool.field.type); });
  Rows rows = from(depth, outer);
  std::optional<Term> test;
  if (dice_.percent(35)) {
    test = condition(both_of(rows.columns, dice_.percent(20) ? outer : Pools()), depth);
  }
  if (!outer.empty() && dice_.percent(70)) {
    Term link = join_condition(rows.columns, outer);
    test = test ? alike(Sort::condition, "{0} AND {1}", {std::move(link), *std::move(test)})
                : std::move(link);
  }
  rows.term = alike(Sort::other, "FROM {0}{1}",
                    {std::move(rows.term),
                     test ? alike(Sort::optional, " WHERE {0}", {*std::move(test)}) : Term()});
  return rows;
}

Term RelationMaker::condition(const Pools& columns, int depth) {
  if (depth == 0 || dice_.percent(40) || !may_read_another()) {
    return terms(columns).condition(1);
  }
  Term test = subquery_test(columns, depth - 1);
  if (dice_.percent(65)) {
    return test;
  }
  const std::string form = dice_.one_of({"({0} AND {1})", "({0} OR {1})", "NOT ({0} AND {1})"});
  return alike(Sort::condition, form, {std::move(test), condition(columns, depth)});
}

Term RelationMaker::subquery_test(const Pools& columns, int depth) {
  const int kind = dice_.between(0, 99);
  const Pools outer = kind < 25 || dice_.percent(50) ? columns : Pools();
  const std::string sign = dice_.one_of({"=", "<>", "<", ">="});
  if (kind >= 80) {
    TypedTerm value = scalar_subquery(outer, depth);
    return alike(Sort::condition, "{0} " + sign + " {1}",
                 {terms(columns).partner_of(value.pool).term, std::move(value.term)});
  }
  Rows rows = body(depth, outer);
  if (kind < 25) {
    return alike(Sort::condition, "{0}EXISTS (SELECT 1 {1})",
                 {maybe(40, "NOT "), std::move(rows.term)});
  }
  std::vector<Term> own;
  std::vector<Term> theirs;
  for (int width = kind < 35 ? 2 : 1; width > 0; --width) {
    TypedTerm column = terms(columns).typed_column();
    theirs.push_back(terms(rows.columns).partner_of(column.pool).term);
    own.push_back(std::move(column.term));
  }
  std::vector<Term> parts = {list_of(std::move(own)), list_of(std::move(theirs)),
                             std::move(rows.term)};
  if (kind < 65) {
    parts.push_back(maybe(40, "NOT "));
    return alike(Sort::condition, "({0}) {3}IN (SELECT {1} {2})", std::move(parts));
  }
  // With null as one half, ALL is the least of the comparisons and ANY the greatest.
  const bool for_all = dice_.percent(50);
  return {Sort::condition,
          fmt::format("{{0}} {} {} (SELECT {{1}} {{2}})", sign, for_all ? "ALL" : "ANY"),
          fmt::format("(SELECT NULLIF(IFNULL({}(IFNULL({{0}} {} other, 0.5)), {:d}), 0.5) "
                      "FROM (SELECT {{1}} AS other {{2}}))",
                      for_all ? "MIN" : "MAX", sign, for_all),
          std::move(parts)};
}

TypedTerm RelationMaker::scalar_subquery(const Pools& outer, int depth) {
  Rows rows = body(depth, outer);
  if (dice_.percent(75)) {
    TypedTerm value = terms(rows.columns).typed_aggregate();
    return {alike(Sort::other, "(SELECT {0} {1})", {std::move(value.term), std::move(rows.term)}),
            std::move(value.pool)};
  }
  const TypedTerm value = terms(rows.columns).typed_column();
  return {alike(Sort::other, "(SELECT {0} {1} ORDER BY {2} LIMIT 1{3})",
                {value.term, std::move(rows.term), sort_keys({value}), maybe(20, " OFFSET 1")}),
          value.pool};
}

QueryTree draw_multi_stage_query(std::vector<NamedPools> tables, std::size_t rows_max, SqlMode mode,
                                 Dice& dice) {
  const double scans = std::log(product_rows_max) / std::log(2.0 + static_cast<double>(rows_max));
  mode.multi_stage = true;
  RelationMaker maker(std::move(tables), std::clamp(static_cast<int>(scans), 2, 5), mode, dice);
  Term with = dice.percent(15) ? maker.with_clause() : Term();
  RelationMaker::Rows rows = maker.from(query_depth_max, {});
  QueryTree query = draw_query(rows.columns, mode, dice);
  query.with = std::move(with);
  query.from = std::move(rows.term);
  if (dice.percent(35)) {
    query.where = maker.condition(rows.columns, query_depth_max);
  }
  return query;
}

}  // namespace cuvee::sim
