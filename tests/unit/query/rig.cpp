#include "rig.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "broker/data/json_cell.h"
#include "fakes/rows/row_file.h"
#include "fakes/rows/segment.h"
#include "tests/support/samples.h"

namespace cuvee {
namespace {

template <class T>
QueryResult<T> or_fail_query(Result<T> result) {
  if (!result) {
    return QueryError{ErrorCode::merge_response, result.error().message};
  }
  return *std::move(result);
}

/// Request and reply both pass through their wire forms.
QueryResult<DataTable> serve_request(const PinotQuery& sent,
                                     const std::vector<fakes::NamedSegment>& segments) {
  CUVEE_ASSIGN(const auto request, or_fail_query(decode_request(encode_request({.query = sent}))));
  CUVEE_ASSIGN(const auto shape, or_fail_query(fakes::QueryShape::of(request.query)));
  CUVEE_ASSIGN(const auto options, or_fail_query(fakes::RequestOptions().for_query(request.query)));
  const fakes::QueryExecution execution{shape, options, segments, nullptr, "localhost"};
  CUVEE_ASSIGN(const DataTable reply, execution.run(never_stop));
  CUVEE_ASSIGN(const std::string bytes, or_fail_query(encode_data_table(reply)));
  return *decode_data_table(bytes);
}

QueryResult<Answer> finish(const Plan& plan, Workspace& work, const StopFlag& stop) {
  CUVEE_ASSIGN(Batch rows, plan.run(work, stop));
  return Answer{std::move(rows), work.usage.groups_limit_reached};
}

}  // namespace

const Rig& Rig::pair() {
  static const Rig rig = [] {
    const auto record = nlohmann::json::parse(read_sample("helix/schema.json"));
    const Schema schema = *parse_schema(record["simpleFields"]["schemaJSON"].get<std::string>());
    const Batch rows = *read_row_file(read_sample("pair.jsonl"), schema);
    Rig made(schema);
    made.add_server("east", schema, rows.slice(0, 3));
    made.add_server("west", schema, rows.slice(3, 6));
    return made;
  }();
  return rig;
}

void Rig::add_server(std::string cluster, const Schema& schema, const Batch& rows,
                     std::size_t segments) {
  Server& server = servers_.emplace_back(Server{std::move(cluster), schema});
  const auto store = std::make_shared<fakes::ChunkStore>();
  const std::size_t count = rows.row_count();
  for (std::size_t index = 0; index < segments; ++index) {
    const Batch part = rows.slice(count * index / segments, count * (index + 1) / segments);
    server.segments.push_back(
        {fmt::format("segment_{}", index),
         *fakes::StoredSegment::load(store, encode_segment({schema, part, true}), never_stop)});
  }
}

void Rig::add_server(std::string cluster, const Schema& schema, std::string_view rows) {
  add_server(std::move(cluster), schema, *read_json_rows(nlohmann::json::parse(rows), schema));
}

QueryResult<Plan> Rig::plan(std::string_view sql) const {
  CUVEE_ASSIGN(const Statement statement, parse_statement(sql));
  if (!statement.options.contains("useMultistageEngine")) {
    return Plan::make(statement, schema_, settings_);
  }
  return Plan::make_multi_stage(
      statement, [this](const ast::Source& source) { return find_table(source); }, settings_);
}

QueryResult<TableFacts> Rig::find_table(const ast::Source& source) const {
  TableFacts facts{.key = source.table};
  for (const Server& server : servers_) {
    if (server.schema.name == source.table) {
      facts.schema = std::make_shared<Schema>(server.schema);
      for (const fakes::NamedSegment& segment : server.segments) {
        facts.rows += static_cast<double>(segment.stored->row_count());
      }
    }
  }
  return facts.schema ? QueryResult<TableFacts>(facts)
                      : named_error(ErrorCode::table_does_not_exist);
}

QueryResult<std::vector<LeafRows>> Rig::gather(const Leaf& leaf) const {
  std::vector<LeafRows> replies;
  const bool is_multi_stage = leaf.options.contains("cuveeLeaf");
  for (const Server& server : servers_) {
    if (is_multi_stage && server.schema.name != leaf.table) {
      continue;
    }
    CUVEE_ASSIGN(const auto request,
                 LeafRequest::make(leaf, {server.cluster, "t_OFFLINE", &server.schema}));
    if (!request) {
      continue;
    }
    CUVEE_ASSIGN(DataTable reply, serve_request(request->query(), server.segments));
    CUVEE_ASSIGN(LeafRows rows, or_fail_query(request->read(std::move(reply))));
    replies.push_back(std::move(rows));
  }
  return replies;
}

QueryResult<Answer> Rig::ask(std::string_view sql) const {
  CUVEE_ASSIGN(const Plan planned, plan(sql));
  Workspace work = planned.start();
  for (int round = 0; round < planned.round_count(); ++round) {
    CUVEE_ASSIGN(const std::vector<Leaf> leaves, planned.narrow(round, work, never_stop));
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
      if (leaves[leaf].round == round) {
        CUVEE_ASSIGN(std::vector<LeafRows> replies, gather(leaves[leaf]));
        for (LeafRows& reply : replies) {
          work.add(leaf, std::move(reply));
        }
      }
    }
  }
  return finish(planned, work, never_stop);
}

QueryResult<DataTable> Rig::serve(const PinotQuery& query) const {
  return serve_request(query, servers_.at(0).segments);
}

std::string Rig::rows(std::string_view sql) const {
  const QueryResult<Answer> answer = ask(sql);
  if (!answer) {
    return describe_error(answer.error());
  }
  return rows_as_json(answer->rows) + (answer->groups_limit_reached ? " flagged" : "");
}

std::string Rig::columns(std::string_view sql) const {
  const QueryResult<Answer> answer = ask(sql);
  if (!answer) {
    return describe_error(answer.error());
  }
  std::vector<std::string> columns = answer->rows.names;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    columns[index] += fmt::format(" {}", to_string(answer->rows.columns[index].type()));
  }
  return fmt::format("{}", fmt::join(columns, ", "));
}

LeafRequest Rig::request(std::string_view sql) const {
  return LeafRequest::make(plan(sql)->leaves()[0], {"east", "t_OFFLINE"})->value();
}

QueryResult<Answer> run_plan(const Plan& plan, std::vector<LeafRows> replies,
                             const StopFlag& stop) {
  Workspace work = plan.start();
  for (LeafRows& reply : replies) {
    work.add(0, std::move(reply));
  }
  return finish(plan, work, stop);
}

std::string rows_as_json(const Batch& rows) {
  OutputBuffer text;
  append_json_rows(text, rows);
  return text.take();
}

std::string describe_error(const QueryError& error) {
  return fmt::format("{} {}", to_number(error.code), error.message);
}

}  // namespace cuvee
