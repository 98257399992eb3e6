#include "rig.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "broker/protocol/json_cell.h"
#include "broker/protocol/row_file.h"
#include "broker/protocol/segment.h"
#include "fakes/server/execution.h"
#include "tests/support/samples.h"

namespace cuvee {
namespace {

/// Request and reply both pass through their wire forms.
QueryResult<DataTable> serve_request(const PinotQuery& sent,
                                     const fakes::StoredSegmentPtr& segment) {
  const PinotQuery query = decode_request(encode_request({.query = sent}))->query;
  const fakes::Execution execution{*fakes::QueryShape::of(query),
                                   *fakes::RequestOptions().for_query(query),
                                   {{"segment_0", segment}},
                                   nullptr,
                                   "localhost"};
  CUVEE_ASSIGN(const DataTable reply, execution.run(never_stop));
  return *decode_data_table(*encode_data_table(reply));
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

void Rig::add_server(std::string cluster, const Schema& schema, Batch rows) {
  const std::string blob = encode_segment({schema, std::move(rows), true});
  servers_.push_back(
      {std::move(cluster), schema,
       *fakes::StoredSegment::load(std::make_shared<fakes::Database>(), blob, never_stop)});
}

void Rig::add_server(std::string cluster, const Schema& schema, std::string_view rows) {
  add_server(std::move(cluster), schema, *read_json_rows(nlohmann::json::parse(rows), schema));
}

QueryResult<Plan> Rig::plan(std::string_view sql) const {
  CUVEE_ASSIGN(const Statement statement, parse_statement(sql));
  return Plan::make(statement, schema_);
}

QueryResult<std::vector<LeafRows>> Rig::gather(const Leaf& leaf) const {
  std::vector<LeafRows> replies;
  for (const Server& server : servers_) {
    CUVEE_ASSIGN(const auto request,
                 LeafRequest::make(leaf, {server.cluster, "t_OFFLINE", &server.schema}));
    if (!request) {
      continue;
    }
    CUVEE_ASSIGN(DataTable reply, serve_request(request->query(), server.segment));
    Result<LeafRows> rows = request->read(std::move(reply));
    if (!rows) {
      return QueryError{ErrorCode::merge_response, rows.error().message};
    }
    replies.push_back(*std::move(rows));
  }
  return replies;
}

QueryResult<Answer> Rig::ask(std::string_view sql) const {
  CUVEE_ASSIGN(const Plan planned, plan(sql));
  std::vector<std::vector<LeafRows>> inputs;
  for (const Leaf& leaf : planned.leaves()) {
    CUVEE_ASSIGN(std::vector<LeafRows> replies, gather(leaf));
    inputs.push_back(std::move(replies));
  }
  return planned.run(std::move(inputs), never_stop);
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

std::string rows_as_json(const Batch& rows) {
  std::string text = "[";
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    text += row == 0 ? "[" : ",[";
    for (const Column& column : rows.columns) {
      append_json_cell(text, column, row);
      text += &column == &rows.columns.back() ? "]" : ",";
    }
  }
  return text + "]";
}

std::string describe_error(const QueryError& error) {
  return fmt::format("{} {}", to_number(error.code), error.message);
}

}  // namespace cuvee
