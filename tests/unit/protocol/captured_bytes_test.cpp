#include <gmock/gmock.h>

#include "broker/base/json.h"
#include "broker/data/schema.h"
#include "broker/wire/broker_response.h"
#include "broker/wire/data_table.h"
#include "broker/wire/object_state.h"
#include "broker/wire/request.h"
#include "tests/support/samples.h"

namespace cuvee {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string captured_body(const std::string& name) {
  const std::string message = read_sample("responses/" + name);
  return message.substr(message.find("\r\n\r\n") + 4);
}

DataTable captured_table(const std::string& name) {
  return *decode_data_table(read_sample("datatables/" + name));
}

TEST(CapturedRequests, AllAreReadAndSurviveBeingWrittenAgain) {
  const std::vector<std::string> names = sample_names("requests");
  ASSERT_GT(names.size(), 80);
  for (const std::string& name : names) {
    const Result<InstanceRequest> request = decode_request(read_sample("requests/" + name));
    ASSERT_TRUE(request) << name << ": " << request.error().message;
    EXPECT_TRUE(*decode_request(encode_request(*request)) == *request) << name;
  }
}

// Java orders several options by their hashes, and gives a plain selection an empty ORDER BY.
TEST(CapturedRequests, ThoseWithOneOptionAreWrittenByteForByte) {
  int compared = 0;
  for (const std::string& name : sample_names("requests")) {
    const std::string bytes = read_sample("requests/" + name);
    const InstanceRequest request = *decode_request(bytes);
    if (request.query.options.size() == 1) {
      EXPECT_EQ(encode_request(request), bytes) << name;
      ++compared;
    }
  }
  EXPECT_GT(compared, 25);
}

TEST(CapturedRequests, LiteralsKeepTheirTypes) {
  const InstanceRequest request = *decode_request(read_sample("requests/filter-literals.bin"));
  EXPECT_EQ(request.query.table, "solo_OFFLINE");
  EXPECT_EQ(request.broker_id, "Broker_localhost_8099");
  EXPECT_THAT(request.segments, ElementsAre("solo_0"));
  const std::vector<Expression>& terms = request.query.filter->operands;
  EXPECT_EQ(terms.at(0).operands[1].value, Value::boolean(true));
  EXPECT_EQ(terms.at(1).operands[1].value, Value::float64(1.5));
  EXPECT_EQ(terms.at(3).operands[1].value, Value::string("00ff"));
  EXPECT_EQ(terms.at(5).operands[1].value, Value::int64(5));
  EXPECT_EQ(to_string(terms.at(7)), "greater_than(minus(i,id),'0')");
}

TEST(CapturedRequests, ALogicalOneListsItsPhysicalTables) {
  const InstanceRequest request = *decode_request(read_sample("requests/logical.2.bin"));
  EXPECT_EQ(request.query.table, "fed_OFFLINE");
  EXPECT_THAT(request.tables, ElementsAre(TableSegments{"w1_OFFLINE", {"w1_0"}}));
}

// Java orders the metadata, which come last, by their hashes.
TEST(CapturedDataTables, AllAreWrittenAgainByteForByteUpToTheirMetadata) {
  const std::vector<std::string> names = sample_names("datatables");
  ASSERT_GT(names.size(), 80);
  for (const std::string& name : names) {
    const std::string bytes = read_sample("datatables/" + name);
    const Result<DataTable> table = decode_data_table(bytes);
    ASSERT_TRUE(table) << name << ": " << table.error().message;
    const std::string again = *encode_data_table(*table);
    ByteReader last_section(std::string_view(bytes).substr(44));
    const std::size_t start = last_section.int32();
    const std::size_t end = start + last_section.int32();
    EXPECT_EQ(again.substr(0, end + 8), bytes.substr(0, end + 8)) << name;
    EXPECT_TRUE(*decode_data_table_metadata(again) == table->metadata) << name;
  }
}

TEST(CapturedDataTables, CellsOfEveryTypeAreWhatPinotsBrokerShowed) {
  for (const std::string name : {"star", "star-nulls"}) {
    BrokerResponse response;
    response.rows = captured_table(name + ".bin").rows;
    const auto result_of = [](const std::string& body) { return body.substr(0, body.find("]]}")); };
    EXPECT_EQ(result_of(to_json_text(response)), result_of(captured_body(name + ".http")));
  }
}

TEST(CapturedDataTables, ErrorsFlagsAndCountersAreRead) {
  const DataTable missing = captured_table("missing-segment.1.bin");
  EXPECT_THAT(missing.errors, ElementsAre(QueryError{
                                  ErrorCode::server_segment_missing,
                                  "1 segments [pair_9] missing on server: Server_localhost_8098"}));
  EXPECT_TRUE(missing.rows);
  EXPECT_FALSE(captured_table("missing-table.bin").rows);
  EXPECT_TRUE(captured_table("ordered.0.bin").metadata.flag(MetadataKey::sorted));

  QueryStatistics statistics;
  statistics.add(captured_table("group-by-limit-reached.bin").metadata, false);
  statistics.add(captured_table("ordered.0.bin").metadata, false);
  EXPECT_TRUE(statistics.groups_limit_reached);
  EXPECT_EQ(statistics.total_docs, 6 + 3);
  EXPECT_EQ(statistics.segments_queried, 2);
}

TEST(CapturedDataTables, AggregateStatesAreReadAndWrittenAsPinotDoes) {
  const Batch averages = *captured_table("avg.0.bin").rows;
  const AverageState average = *decode_average(averages.columns[0].text(0));
  EXPECT_EQ(average.sum, 10 - 3);
  EXPECT_EQ(average.count, 2);
  EXPECT_EQ(encode_average(average), averages.columns[0].text(0));

  const Batch sets = *captured_table("count-distinct.1.bin").rows;
  std::vector<Type> types;
  for (const Column& column : sets.columns) {
    const Column members = *decode_set(column.text(0));
    types.push_back(members.type());
    EXPECT_EQ(encode_set(members), column.text(0));
  }
  EXPECT_THAT(types,
              ElementsAre(Type::int32, Type::int64, Type::float32, Type::float64, Type::int32,
                          Type::int64, Type::string, Type::string, Type::bytes));
  EXPECT_FALSE(decode_average(sets.columns[0].text(0)));

  const Batch objects = *captured_table("aggregates-objects.0.bin").rows;
  EXPECT_THAT(*decode_double_list(objects.columns[1].text(0)), ElementsAre(10, -3));
}

TEST(CapturedDataTables, AnUnknownMetadataKeyOrVersionIsRefusedByName) {
  std::string bytes = *encode_data_table({.metadata = {{{MetadataKey::request_id, 7}}}});
  bytes[bytes.size() - 9] = 77;
  EXPECT_THAT(decode_data_table(bytes).error().message, HasSubstr("unknown metadata key 77"));
  bytes[3] = 3;
  EXPECT_THAT(decode_data_table(bytes).error().message, HasSubstr("version 3"));
}

TEST(CapturedDataTables, TheMetadataKeysOfLaterVersionsAreTexts) {
  std::string bytes =
      *encode_data_table({.metadata = {.texts = {{MetadataKey::query_id, "true"}}}});
  char& key = bytes[bytes.size() - 9];
  key = 42;
  EXPECT_EQ(decode_data_table(bytes)->metadata.texts.at(MetadataKey::early_termination_reason),
            "true");
  key = 43;
  EXPECT_TRUE(decode_data_table(bytes)->metadata.flag(MetadataKey::incomplete_merge));
  key = 44;
  EXPECT_TRUE(decode_data_table(bytes)->metadata.flag(MetadataKey::leaf_limit_reached));
}

TEST(CapturedResponses, AllAreWrittenAgainByteForByte) {
  int compared = 0;
  for (const std::string& name : sample_names("responses")) {
    std::string body = captured_body(name);
    if (body.find("numRowsResultSet") == std::string::npos) {
      continue;
    }
    const Result<BrokerResponse> response = parse_broker_response(body);
    ASSERT_TRUE(response) << name << ": " << response.error().message;
    EXPECT_THAT(response->extensions, testing::IsEmpty()) << name;
    // Java 17 does not give the shortest spelling of these two. Java 19 and later do.
    for (const auto& [longer, shortest] :
         {std::pair<std::string, std::string>{"1.9999999999999998E23", "2.0E23"},
          {"9.0071993E15", "9.007199E15"}}) {
      if (const std::size_t at = body.find(longer); at != std::string::npos) {
        body.replace(at, longer.size(), shortest);
      }
    }
    EXPECT_EQ(to_json_text(*response), body) << name;
    ++compared;
  }
  EXPECT_GT(compared, 60);
}

TEST(CapturedSchemas, AreWrittenAgainByteForByte) {
  const Json record = *parse_json(read_sample("helix/schema.json"));
  const auto text = record["simpleFields"]["schemaJSON"].get<std::string>();
  const Schema schema = *parse_schema(text);
  EXPECT_EQ(to_json_text(schema), text);
  EXPECT_EQ(schema.find("mts")->type, Type::timestamp_array);
  EXPECT_EQ(schema.find_ignoring_case("T")->format, "1:MILLISECONDS:EPOCH");
}

TEST(CapturedSchemas, DefaultsAreThoseOfPinotsRowOfNulls) {
  const Json record = *parse_json(read_sample("helix/schema.json"));
  const Schema schema = *parse_schema(record["simpleFields"]["schemaJSON"].get<std::string>());
  const Batch star = *captured_table("star.bin").rows;
  for (const Field& field : schema.fields) {
    if (field.name != "id" && field.name != "t") {
      EXPECT_EQ(field.default_null_value(), star.columns[*star.find(field.name)].value(2))
          << field.name;
    }
  }
}

}  // namespace
}  // namespace cuvee
