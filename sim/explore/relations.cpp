#include "sim/explore/relations.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/explore/queries.h"
#include "sim/explore/terms.h"

namespace cuvee::sim {
namespace {

/// Terms are drawn for the single-stage dialect, and two kinds mean something else in this one.
void adapt(Term& term) {
  if (term.model.find("1.0 * ") != std::string::npos) {
    // Integers stay integers here, as in SQLite.
    term.sql = absl::StrReplaceAll(term.model, {{"MIN(1.0 * {0},", "LEAST(1.0 * {0},"},
                                                {"MAX(1.0 * {0},", "GREATEST(1.0 * {0},"}});
  } else if (term.sql.ends_with(" NULL") && !term.operands.empty()) {
    term.sql.replace(0, 3, "({0} = {0})");  // The planner takes a plain column to be NOT NULL.
  }
  std::ranges::for_each(term.operands, adapt);
}

void adapt_query(QueryTree& query) {
  std::ranges::for_each(query.select, adapt);
  std::ranges::for_each(query.group_by, adapt);
  std::ranges::for_each(query.order_by, adapt, &QueryTree::SortKey::term);
  for (std::optional<Term>* condition : {&query.where, &query.having}) {
    if (*condition) {
      adapt(**condition);
    }
  }
}

Pools queryable(Pools pools) {
  std::erase_if(pools, [](const ColumnPool& pool) { return !TermMaker::can_query(pool); });
  return pools;
}

/// Builds a subquery from `a` and `b`, which are the two tables. Both dialects spell it alike, but
/// for those two, for which {0} and {1} stand.
class RelationMaker {
 public:
  RelationMaker(const Pools& left, const Pools& right, Dice& dice)
      : left_(left), right_(right), dice_(dice) {
    for (const ColumnPool& one : left) {
      for (const ColumnPool& other : right) {
        if (one.field.type == other.field.type && one.field.name == other.field.name) {
          shared_.push_back(&one);
        }
      }
    }
  }

  std::string draw() {
    const int kind = shared_.empty() ? 99 : dice_.between(0, 99);
    if (kind < 65) {
      return kind < 40 ? join() : subquery();
    }
    return kind < 80 ? set_operation() : window();
  }

  [[nodiscard]] const Pools& columns() const { return columns_; }

 private:
  static std::string of(std::string_view table, const ColumnPool& pool) {
    std::string name;
    for (const char letter : spell_name(pool.field.name)) {
      name.append(letter == '{' || letter == '}' ? 2 : 1, letter);
    }
    return fmt::format("{}.{}", table, name);
  }

  void select(const std::string& expression, ColumnPool pool) {
    pool.field.name = fmt::format("v{}", columns_.size());
    items_.push_back(fmt::format("{} AS {}", expression, pool.field.name));
    columns_.push_back(std::move(pool));
  }

  void select_some(std::string_view table, const Pools& pools) {
    for (int count = dice_.between(1, 2); count > 0; --count) {
      const ColumnPool& pool = dice_.pick(pools);
      select(of(table, pool), pool);
    }
  }

  void select_number(const std::string& expression) {
    select(expression, {{.name = "", .type = Type::int64},
                        {Value::int64(0), Value::int64(1), Value::int64(3)}});
  }

  std::string from(std::string_view rest) {
    return fmt::format("SELECT {} FROM {}", fmt::join(items_, ", "), rest);
  }

  std::string link(std::string_view sign) {
    const ColumnPool& key = *dice_.pick(shared_);
    return fmt::format("{} {} {}", of("a", key), sign, of("b", key));
  }

  std::string links() {
    const std::string first = link("=");
    return dice_.percent(70) ? first : first + " AND " + link(dice_.one_of({"=", "<", ">=", "<>"}));
  }

  std::string join() {
    select_some("a", left_);
    select_some("b", right_);
    const std::string kind = dice_.one_of({"", "", "LEFT ", "LEFT ", "RIGHT ", "FULL "});
    return from(fmt::format("{{0}} a {}JOIN {{1}} b ON {}", kind, links()));
  }

  std::string subquery() {
    select_some("a", left_);
    const int kind = dice_.between(0, 99);
    const ColumnPool& key = *dice_.pick(shared_);
    const std::string negation = dice_.percent(40) ? "NOT " : "";
    const std::string correlated = "FROM {1} b WHERE " + links();
    if (kind < 35) {
      const std::string source = dice_.percent(70) ? "FROM {1} b" : correlated;
      return from(fmt::format("{{0}} a WHERE {} {}IN (SELECT {} {})", of("a", key), negation,
                              of("b", key), source));
    }
    if (kind < 60) {
      return from(fmt::format("{{0}} a WHERE {}EXISTS (SELECT 1 {})", negation, correlated));
    }
    if (kind < 80) {
      select_number(fmt::format("(SELECT COUNT(*) {})", correlated));
    } else if (kind < 90 || key.field.type == Type::boolean) {
      select(fmt::format("(SELECT MAX({}) {})", of("b", key), correlated), key);
    } else {
      select(
          fmt::format("(SELECT {0} {1} ORDER BY {0} NULLS LAST LIMIT 1)", of("b", key), correlated),
          key);
    }
    return from("{0} a");
  }

  std::string set_operation() {
    std::vector<std::string> others;
    for (int count = dice_.between(1, 2); count > 0; --count) {
      const ColumnPool& pool = *dice_.pick(shared_);
      select(of("a", pool), pool);
      others.push_back(of("b", pool));
    }
    const std::string operation = dice_.one_of({"UNION", "UNION ALL", "INTERSECT", "EXCEPT"});
    return from(
        fmt::format("{{0}} a {} SELECT {} FROM {{1}} b", operation, fmt::join(others, ", ")));
  }

  /// Only those whose result does not depend on the order of ties.
  std::string window() {
    select_some("a", left_);
    const std::string partition =
        dice_.percent(60) ? "PARTITION BY " + of("a", dice_.pick(left_)) : "";
    const std::string key = of("a", dice_.pick(left_));
    const std::string direction = dice_.one_of({"NULLS LAST", "DESC NULLS FIRST", "NULLS FIRST"});
    const std::string over = fmt::format(" OVER ({} ORDER BY {} {}", partition, key, direction);
    const std::string frame =
        dice_.one_of({")", ")", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)"});
    const ColumnPool& pool = dice_.pick(left_);
    const int kind = dice_.between(0, 99);
    if (kind < 35) {
      select_number(dice_.one_of({"RANK()", "DENSE_RANK()"}) + over + ")");
    } else if (kind < 55) {
      select_number(fmt::format("COUNT({}){}{}", of("a", pool), over, frame));
    } else {
      const std::string function =
          pool.is_tame() && kind < 80 ? "SUM" : dice_.one_of({"MIN", "MAX"});
      select(fmt::format("{}({}){}{}", function, of("a", pool), over, frame), pool);
    }
    return from("{0} a");
  }

  const Pools& left_;
  const Pools& right_;
  Dice& dice_;
  std::vector<const ColumnPool*> shared_;
  std::vector<std::string> items_;
  Pools columns_;
};

/// The table, or some of its rows, in both dialects.
Term draw_source(const std::string& table, const Pools& pools, Dice& dice) {
  if (dice.percent(50)) {
    return {.sql = table, .model = table};
  }
  QueryTree rows{
      .table = table, .model_table = table, .where = TermMaker(pools, true, dice).condition(1)};
  adapt_query(rows);
  std::string model = to_model(rows);
  model.erase(model.rfind(" LIMIT "));
  return {.sql = "(" + to_sql(rows) + ")", .model = "(" + model + ")"};
}

}  // namespace

QueryTree draw_multi_stage_query(const NamedPools& left, const NamedPools& right, Dice& dice) {
  const Pools left_pools = queryable(left.pools);
  const Pools right_pools = queryable(right.pools);
  QueryTree query;
  if (dice.percent(15)) {
    query = draw_query(left_pools, true, dice);
    query.table = query.model_table = left.table;
  } else {
    const Term first = draw_source(left.table, left_pools, dice);
    const Term second = draw_source(right.table, right_pools, dice);
    RelationMaker relation(left_pools, right_pools, dice);
    const std::string form = "(" + relation.draw() + ") r";
    query = draw_query(relation.columns(), true, dice);
    query.table = fmt::format(fmt::runtime(form), first.sql, second.sql);
    query.model_table = fmt::format(fmt::runtime(form), first.model, second.model);
  }
  adapt_query(query);
  query.limit = query.limit.value_or(10000);
  return query;
}

}  // namespace cuvee::sim
