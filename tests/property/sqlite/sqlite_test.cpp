#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "../../unit/query/rig.h"
#include "broker/wire/broker_response.h"
#include "sim/check/model/comparison.h"
#include "sim/explore/queries/queries.h"
#include "sim/explore/queries/relations.h"
#include "tests/support/property.h"

namespace cuvee::sim {
namespace {

constexpr int queries_in_a_case = 50;

/// Up to three tables, each spread over fake servers and segments, and shown whole to SQLite.
class DataSet {
 public:
  explicit DataSet(Dice& dice)
      : mode_{.null_handling = dice.percent(50), .column_based_nulls = dice.percent(50)} {
    for (const std::string name : {"sales", "stock", "sales_west"}) {
      const Pools pools = tables_.empty() || dice.percent(60) ? draw_pools(dice) : tables_[0].pools;
      Schema schema = schema_of(name, pools);
      schema.column_based_null_handling = mode_.column_based_nulls;
      const int row_count = dice.one_of({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 14, 30});
      add_table(pools, {schema, draw_rows(pools, row_count, dice), true}, dice);
      if (dice.percent(30)) {
        break;
      }
    }
    // A single-stage rig has one table.
    single_ = std::make_unique<Rig>(contents_[0].schema);
    spread(contents_[0], *single_, dice);
  }

  QueryTree draw(bool multi_stage, Dice& dice) const {
    QueryTree query = multi_stage ? draw_multi_stage_query(tables_, rows_max_, mode_, dice)
                                  : draw_query(tables_[0].pools, mode_, dice);
    query.table = query.model_table = tables_[0].table;
    query.prefix = fmt::format("SET enableNullHandling={}; {}", mode_.null_handling,
                               multi_stage ? "SET useMultistageEngine=true; " : "");
    return query;
  }

  /// How cuvee's answer differs from SQLite's. An error of either is a difference.
  std::vector<std::string> compare(const QueryTree& query) {
    const QueryResult<Answer> answer = (query.from ? all_ : *single_).ask(to_sql(query));
    if (!answer) {
      return {describe_error(answer.error())};
    }
    std::vector<const check::ModelTable*> shown;
    shown.reserve(models_.size());
    for (const check::ModelTable& model : models_) {
      shown.push_back(&model);
    }
    // The cells of an OBJECT column get their types only as a client reads them.
    const bool is_typed = std::ranges::count(answer->rows.types(), Type::object) == 0;
    const Batch rows =
        is_typed ? answer->rows
                 : *parse_broker_response(to_json_text(BrokerResponse{.rows = answer->rows}))->rows;
    auto lines = check::compare_with_model(reference_, shown, to_model(query), rows);
    return lines ? *std::move(lines) : std::vector{"SQLite: " + lines.error().message};
  }

  /// The simplest query that differs in the same way, and the data.
  std::string explain(QueryTree query) {
    const std::size_t lines = compare(query).size();
    for (bool is_shrinking = true; is_shrinking;) {
      const std::vector<QueryTree> variants = simplify(query);
      const auto simpler = std::ranges::find_if(
          variants, [&](const QueryTree& variant) { return compare(variant).size() == lines; });
      is_shrinking = simpler != variants.end();
      query = is_shrinking ? *simpler : query;
    }
    std::string text = fmt::format("\nquery: {}\nmodel: {}\n{}\n", to_sql(query), to_model(query),
                                   fmt::join(compare(query), "\n"));
    for (const Segment& content : contents_) {
      text += fmt::format("{}({}): {}\n", content.schema.name, fmt::join(content.rows.names, ", "),
                          rows_as_json(content.rows));
    }
    return text;
  }

 private:
  void add_table(const Pools& pools, Segment drawn, Dice& dice) {
    const Segment& content = contents_.emplace_back(std::move(drawn));
    tables_.push_back({content.schema.name, pools});
    models_.push_back({.name = content.schema.name,
                       .schema = &content.schema,
                       .parts = {{.content = &content}},
                       .null_handling = mode_.null_handling});
    rows_max_ = std::max(rows_max_, content.rows.row_count());
    spread(content, all_, dice);
  }

  static void spread(const Segment& content, Rig& rig, Dice& dice) {
    std::vector<std::vector<RowIndex>> shares(dice.between(1, 3));
    for (RowIndex row = 0; row < content.rows.row_count(); ++row) {
      dice.pick(shares).push_back(row);
    }
    for (const std::vector<RowIndex>& share : shares) {
      rig.add_server("east", content.schema, content.rows.take(share), dice.between(1, 2));
    }
  }

  SqlMode mode_;
  std::size_t rows_max_ = 0;
  std::vector<NamedPools> tables_;
  std::deque<Segment> contents_;
  std::vector<check::ModelTable> models_;
  Rig all_{Schema()};
  std::unique_ptr<Rig> single_;
  check::Reference reference_;
};

void compare_with_sqlite(bool multi_stage, int cases) {
  check_property(
      [multi_stage] {
        Dice dice{Random(any_seed())};
        DataSet data(dice);
        for (int count = 0; count < queries_in_a_case; ++count) {
          const QueryTree query = data.draw(multi_stage, dice);
          if (!data.compare(query).empty()) {
            RC_FAIL(data.explain(query));
          }
        }
      },
      cases);
}

TEST(Sqlite, GivesTheAnswersOfSingleStageQueries) { compare_with_sqlite(false, 20); }

TEST(Sqlite, GivesTheAnswersOfMultiStageQueries) { compare_with_sqlite(true, 20); }

TEST(Sqlite, GivesTheAnswersOfEachSimplerJoin) {
  check_property(
      [] {
        Dice dice{Random(any_seed())};
        DataSet data(dice);
        // The way down ends, and no step on it leaves an alias without its source.
        for (std::vector variants = {data.draw(true, dice)}; !variants.empty();) {
          const QueryTree query = dice.pick(variants);
          if (!data.compare(query).empty()) {
            RC_FAIL(data.explain(query));
          }
          variants = simplify(query);
          for (const QueryTree& variant : variants) {
            RC_ASSERT(to_model(variant) != to_model(query) || to_sql(variant) != to_sql(query));
          }
        }
      },
      10);
}

}  // namespace
}  // namespace cuvee::sim
