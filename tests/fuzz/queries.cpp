#include <re2/re2.h>

#include <algorithm>

#include "broker/sql/parser.h"
#include "broker/wire/broker_response.h"
#include "rig.h"
#include "tests/fuzz/fuzzers.h"
#include "tests/support/samples.h"

// SQL, and the requests and replies that it becomes, on the table `pair` of tests/samples.

namespace cuvee::fuzz {
namespace {

/// What a pattern's one group matches, all through the text.
Inputs matches_in(const std::string& text, const char* pattern) {
  Inputs found;
  const RE2 compiled(pattern);
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, compiled, &match);) {
    found.push_back(match);
  }
  return found;
}

Inputs captured_queries() {
  return matches_in(read_sample("README.md"), R"(\| `((?:SET|SELECT|EXPLAIN)[^`]*)`)");
}

void show_answer(const QueryResult<Answer>& answer) {
  if (answer) {
    std::ignore = to_json_text(BrokerResponse{.rows = answer->rows});
  }
}

struct PlannedQuery {
  Plan plan;
  LeafRequest request;
};

std::vector<PlannedQuery> plan_captured_queries() {
  std::vector<PlannedQuery> planned;
  for (const std::string& sql : captured_queries()) {
    const QueryResult<Plan> plan = Rig::pair().plan(sql);
    if (!plan || plan->leaves().empty()) {
      continue;
    }
    if (const auto request = LeafRequest::make(plan->leaves()[0], {"east", "t_OFFLINE"});
        request && *request) {
      planned.push_back({*plan, **request});
    }
  }
  return planned;
}

}  // namespace

Inputs sql_seeds() {
  // A step that is written on one line has its other keys after the query.
  constexpr const char* query = R"re((?m)query: "?((?:SET|SELECT|WITH) .*?)"?(?:, \w+: .*|\})?$)re";
  Inputs seeds = captured_queries();
  for (const char* folder : {"scenarios", "tests/samples"}) {
    for (const std::string& file : files_under(folder, ".yaml")) {
      std::ranges::move(matches_in(file, query), std::back_inserter(seeds));
    }
  }
  seeds.insert(
      seeds.end(),
      {"SELECT a.id, b.s FROM pair a LEFT JOIN pair b ON a.i = b.id AND a.d > b.f ORDER BY 1",
       "SELECT s FROM pair a WHERE i IN (SELECT id FROM pair) OR EXISTS (SELECT 1 FROM pair b "
       "WHERE b.l = a.l)",
       "WITH w AS (SELECT s, SUM(i) n FROM pair GROUP BY s) SELECT n FROM w EXCEPT SELECT 1",
       "SELECT RANK() OVER (PARTITION BY b ORDER BY ts), SUM(d) OVER (ORDER BY id ROWS BETWEEN 1 "
       "PRECEDING AND CURRENT ROW) FROM pair"});
  return seeds;
}

bool feed_sql(std::string_view bytes) {
  if (!parse_statement(bytes)) {
    return false;
  }
  show_answer(Rig::pair().ask(bytes));
  show_answer(Rig::pair().ask("SET useMultistageEngine=true; " + std::string(bytes)));
  return true;
}

Inputs request_seeds() { return files_under("tests/samples/requests"); }

bool feed_request(std::string_view bytes) {
  const Result<InstanceRequest> request = decode_request(bytes);
  if (!request) {
    return false;
  }
  const std::string written = encode_request(*request);
  CUVEE_ASSERT(encode_request(*decode_request(written)) == written, "a request is read as written");
  std::ignore = Rig::pair().serve(request->query);
  return true;
}

Inputs data_table_seeds() { return files_under("tests/samples/datatables"); }

bool feed_data_table(std::string_view bytes) {
  static const std::vector<PlannedQuery> queries = plan_captured_queries();
  std::ignore = data_table_row_count(bytes);
  const Result<Metadata> metadata = decode_data_table_metadata(bytes);
  const Result<DataTable> table = decode_data_table(bytes);
  if (!table) {
    return false;
  }
  CUVEE_ASSERT(metadata && *metadata == table->metadata, "both decoders see the same metadata");
  // As two servers' reply to the first query that it fits, so that its states are merged.
  const auto query = std::ranges::find_if(
      queries, [&](const PlannedQuery& one) { return one.request.check(*table).has_value(); });
  if (query != queries.end()) {
    if (const Result<LeafRows> rows = query->request.read(*table)) {
      show_answer(run_plan(query->plan, {*rows, *rows}));
    }
  }
  return true;
}

}  // namespace cuvee::fuzz
