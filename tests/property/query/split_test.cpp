#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "../../unit/query/rig.h"
#include "fakes/rows/row_file.h"
#include "tests/support/property.h"

namespace cuvee {
namespace {

const Schema split_schema{"t",
                          {{"k", Type::int32}, {"n", Type::int64}, {"tags", Type::int32_array}}};

int pick_below(int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); }

/// Small numbers, so that keys collide and sums are exact in any order.
Batch pick_rows() {
  Batch rows = empty_batch(split_schema);
  for (int row = pick_below(25); row > 0; --row) {
    const Value tag = Value::int32(pick_below(3));
    const std::array cells{Value::int32(pick_below(5)), Value::int64(pick_below(9) - 4),
                           Value::array(Type::int32_array, {tag, Value::int32(pick_below(3))})};
    for (std::size_t column = 0; column < cells.size(); ++column) {
      rows.columns[column].append(column != 1 && pick_below(6) == 0 ? Value() : cells[column]);
    }
  }
  return rows;
}

Rig split_at_random(const Batch& rows) {
  std::vector<std::vector<RowIndex>> shares(1 + pick_below(4));
  for (RowIndex row = 0; row < rows.row_count(); ++row) {
    shares[pick_below(static_cast<int>(shares.size()))].push_back(row);
  }
  Rig rig(split_schema);
  for (const std::vector<RowIndex>& share : shares) {
    rig.add_server("east", split_schema, rows.take(share));
  }
  return rig;
}

TEST(Split, AnySplitOfRowsAmongServersGivesTheAnswerOfOneServer) {
  const std::vector<std::string_view> queries = {
      "SELECT COUNT(k), SUM(n), MIN(k), MAX(n), AVG(n), COUNT(DISTINCT k), AVG(tags) FROM t",
      "SELECT k, SUM(n), AVG(n), COUNT(DISTINCT tags), SUM(DISTINCT n) FROM t GROUP BY k",
      "SELECT tags, k, COUNT(*) FROM t GROUP BY tags, k ORDER BY k DESC NULLS LAST",
      "SELECT tags, MIN(k) FROM t GROUP BY tags HAVING MAX(n) > 1 ORDER BY SUM(n) DESC",
      "SELECT DISTINCT n, k FROM t WHERE tags <> 1 ORDER BY n DESC, k",
      "SELECT k, n * 2 FROM t WHERE k < n OR tags = 0 ORDER BY k, n",
  };
  check_property([&] {
    const Batch rows = pick_rows();
    Rig whole(split_schema);
    whole.add_server("east", split_schema, rows);
    const std::string sql =
        fmt::format("SET enableNullHandling={}; {} LIMIT {} OFFSET {}", pick_below(2) == 0,
                    *rc::gen::elementOf(queries), 1 + pick_below(5), pick_below(4) / 3);
    RC_ASSERT(whole.ask(sql).has_value());
    RC_ASSERT(split_at_random(rows).rows(sql) == whole.rows(sql));
  });
}

TEST(Split, MergedTotalsAreThoseOfAPlainLoop) {
  check_property(
      [] {
        const Batch rows = pick_rows();
        std::map<std::int64_t, std::pair<std::int64_t, std::set<std::int64_t>>> groups;
        for (std::size_t row = 0; row < rows.row_count(); ++row) {
          if (!rows.columns[0].is_null(row)) {
            auto& [sum, values] = groups[rows.columns[0].integer(row)];
            sum += rows.columns[1].integer(row);
            values.insert(rows.columns[1].integer(row));
          }
        }
        std::string expected;
        for (const auto& [key, group] : groups) {
          expected += fmt::format("{}[{},{}.0,{}]", expected.empty() ? "" : ",", key, group.first,
                                  group.second.size());
        }
        RC_ASSERT(
            split_at_random(rows).rows(
                "SELECT k, SUM(n), COUNT(DISTINCT n) FROM t WHERE k IS NOT NULL GROUP BY k") ==
            "[" + expected + "]");
      },
      30);
}

TEST(Typing, AnyMixOfTypesGetsAnAnswerOrAClearError) {
  const std::vector<std::string_view> operands = {"id",
                                                  "l",
                                                  "f",
                                                  "bd",
                                                  "b",
                                                  "ts",
                                                  "s",
                                                  "bin",
                                                  "mi",
                                                  "ms",
                                                  "$clusterName",
                                                  "*",
                                                  "NULL",
                                                  "0",
                                                  "-1.5",
                                                  "1e308",
                                                  "9223372036854775807",
                                                  "'red'",
                                                  "'1'",
                                                  "X'01'",
                                                  "true",
                                                  "COUNT(*)",
                                                  "SUM(bd)",
                                                  "MIN(NULL)",
                                                  "COUNT(DISTINCT NULL)",
                                                  "CAST(s AS INT)",
                                                  "CAST(mi AS STRING)",
                                                  "(id IS NULL)"};
  const std::vector<std::string_view> joints = {
      "+", "/", "%", "=", "<", "AND", "OR NOT", "LIKE", "BETWEEN 1 AND", "IN (1, 2) AND"};
  const auto expression = [&] {
    std::string text(*rc::gen::elementOf(operands));
    for (int more = pick_below(3); more > 0; --more) {
      text += fmt::format(" {} {}", *rc::gen::elementOf(joints), *rc::gen::elementOf(operands));
    }
    return text;
  };
  const std::vector<std::string_view> forms = {"SELECT {0}, id FROM t ORDER BY {1}",
                                               "SELECT DISTINCT {0} FROM t",
                                               "SELECT {0}",
                                               "SELECT id FROM t WHERE {0}",
                                               "SELECT {0}, AVG({1}) FROM t GROUP BY 1",
                                               "SELECT COUNT(DISTINCT {0}) FROM t",
                                               "SELECT s FROM t GROUP BY s, id, l HAVING {0}"};
  check_property(
      [&] {
        const std::string first = expression();
        const std::string sql =
            fmt::format("SET enableNullHandling={}; ", pick_below(2) == 0) +
            fmt::format(fmt::runtime(*rc::gen::elementOf(forms)), first, expression());
        RC_LOG() << sql;
        const QueryResult<Answer> answer = Rig::pair().ask(sql);
        if (!answer) {
          // A 500 would mean that the broker and a server disagree about a type.
          // As in Pinot, a HAVING on a column that is not grouped has the code of a failed merge.
          RC_ASSERT(to_number(answer.error().code) != 500 ||
                    answer.error().message.find("GROUP BY") != std::string::npos);
          RC_ASSERT(!answer.error().message.empty());
        }
      },
      500);
}

}  // namespace
}  // namespace cuvee
