#include <algorithm>

#include "broker/helix/table_config.h"
#include "broker/wire/object_state.h"
#include "fakes/rows/row_file.h"
#include "server_bench.h"
#include "tests/support/samples.h"

namespace cuvee::fakes {
namespace {

void publish_captured_tables(ServerBench& bench) {
  const Schema schema =
      *parse_schema(decode_as<SchemaRecord>(read_sample("helix/schema.json"))->json);
  const Batch rows = *read_row_file(read_sample("pair.jsonl"), schema);
  ASSERT_TRUE(bench.ensemble.put(bench.paths.schema("pair"), read_sample("helix/schema.json")));
  bench.publish({"solo_OFFLINE", "solo_0"}, {schema, rows, true});
  bench.publish({"hybrid_OFFLINE", "hybrid_0"}, {schema, rows, true});
  bench.publish({"pair_OFFLINE", "pair_0"}, {schema, rows.slice(0, 3), true});
  bench.publish({"pair_OFFLINE", "pair_1"}, {schema, rows.slice(3, 6), true});
  bench.publish({"e1_OFFLINE", "e1_0"}, small_segment(R"([[1, "b"], [2, "a"]])"));
  bench.publish({"e2_OFFLINE", "e2_0"}, small_segment(R"([[3, "b"]])"));
  bench.publish({"w1_OFFLINE", "w1_0"}, small_segment(R"([[4, "a"], [5, "b"]])"));
}

/// A mode's counts come in the order of their hashes, and a variance's last bits are rounding.
std::string comparable_state(const std::string& cell) {
  if (object_kind(cell) == ObjectKind::variance) {
    return to_hex(cell.substr(0, cell.size() - 1));
  }
  constexpr std::size_t head_size = 8;
  constexpr std::size_t entry_size = 12;
  if (object_kind(cell) != ObjectKind::int_counts) {
    return to_hex(cell);
  }
  std::vector<std::string> entries = {to_hex(cell.substr(0, head_size))};
  for (std::size_t at = head_size; at < cell.size(); at += entry_size) {
    entries.push_back(to_hex(cell.substr(at, entry_size)));
  }
  std::ranges::sort(entries);
  return testing::PrintToString(entries);
}

/// A set's members come in the order of their hashes, and an empty one may be of any kind.
std::string comparable_cell(const Value& value) {
  if (value.type() != Type::object || value.is_null()) {
    return to_string(value);
  }
  const Result<Column> set = decode_set(value.as_text());
  if (!set) {
    return comparable_state(value.as_text());
  }
  std::vector<std::string> members(set->size());
  for (std::size_t row = 0; row < set->size(); ++row) {
    members[row] = std::string(to_string(set->type())) + " " + to_string(set->value(row));
  }
  std::ranges::sort(members);
  return testing::PrintToString(members);
}

/// A line for the columns, and one for each row.
std::vector<std::string> comparable_rows(const DataTable& reply, bool keeps_order) {
  const Batch rows = reply.rows.value_or(Batch());
  std::vector<std::string> lines(1 + rows.row_count());
  for (std::size_t index = 0; index < rows.columns.size(); ++index) {
    lines[0] += rows.names[index] + " " + std::string(to_string(rows.columns[index].type())) + "; ";
    for (std::size_t row = 0; row < rows.row_count(); ++row) {
      lines[1 + row] += comparable_cell(rows.columns[index].value(row)) + "; ";
    }
  }
  if (!keeps_order) {
    std::sort(lines.begin() + 1, lines.end());
  }
  return lines;
}

TEST(CapturedReplies, TheServerAnswersPinotsRequestsAsPinotsServersDid) {
  // These may be refused, if that is done by the name of what is not supported.
  const std::map<std::string, std::string> refused = {{"explain", "EXPLAIN"}};
  ServerBench bench;
  publish_captured_tables(bench);
  bench.start();

  for (const std::string& name : sample_names("requests")) {
    SCOPED_TRACE(name);
    const std::string request = read_sample("requests/" + name);
    bench.send(request);
    const Result<DataTable> reply = decode_data_table(bench.receive().value_or(""));
    ASSERT_TRUE(reply);
    if (const auto refusal = refused.find(name.substr(0, name.find('.')));
        refusal != refused.end() && summary(*reply) == "!700") {
      EXPECT_THAT(reply->errors[0].message, testing::HasSubstr(refusal->second));
      continue;
    }
    const DataTable real = *decode_data_table(read_sample("datatables/" + name));
    EXPECT_EQ(summary({.errors = reply->errors}), summary({.errors = real.errors}))
        << (reply->errors.empty() ? "" : reply->errors[0].message);
    if (!real.errors.empty() && real.errors[0].code != ErrorCode::query_execution) {
      EXPECT_TRUE(reply->errors == real.errors);
    }
    const PinotQuery query = decode_request(request)->query;
    const bool is_sorted = real.metadata.flag(MetadataKey::sorted) ||
                           (!query.group_by.empty() && !query.order_by.empty() &&
                            query.options.contains("serverReturnFinalResult"));
    EXPECT_EQ(comparable_rows(*reply, is_sorted), comparable_rows(real, is_sorted));
    EXPECT_EQ(reply->metadata.texts, real.metadata.texts);
    using Key = MetadataKey;
    for (const Key key :
         {Key::request_id, Key::docs_scanned, Key::total_docs, Key::segments_queried,
          Key::segments_processed, Key::segments_matched, Key::segments_pruned_by_server,
          Key::sorted, Key::groups_limit_reached, Key::groups_trimmed}) {
      // Pinot read that one from a dictionary, and counted its entries as the rows scanned.
      // It also counts a row again for an aggregate with FILTER.
      const bool differs = key == Key::docs_scanned && (name == "group-by-keys-only.bin" ||
                                                        name.starts_with("aggregates-objects"));
      if ((real.rows && !differs) || key == Key::request_id) {
        EXPECT_EQ(reply->metadata.number(key), real.metadata.number(key)) << static_cast<int>(key);
      }
    }
  }
}

}  // namespace
}  // namespace cuvee::fakes
