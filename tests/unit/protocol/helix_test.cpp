#include <gmock/gmock.h>

#include "broker/base/gzip.h"
#include "broker/data/date_time_format.h"
#include "broker/helix/instance.h"
#include "broker/helix/logical_table.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "broker/helix/table_config.h"
#include "tests/support/samples.h"

namespace cuvee {
namespace {

Record helix_sample(const std::string& name) {
  return *decode_record(read_sample("helix/" + name + ".json"));
}

template <class Model>
Model helix_model(const std::string& name) {
  return *Model::from_record(helix_sample(name));
}

template <class Model>
void expect_rewritten_whole(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    EXPECT_EQ(encode_record(helix_model<Model>(name).to_record()),
              encode_record(helix_sample(name)));
  }
}

TEST(HelixRecord, EverySampleIsWrittenBackAsTheSameJson) {
  for (const std::string& name : sample_names("helix")) {
    const std::string bytes = read_sample("helix/" + name);
    const auto json_in = [](const std::string& data) {
      return *parse_json(is_gzip(data) ? *gunzip(data, record_inflated_size_max) : data);
    };
    const Result<Record> record = decode_record(bytes);
    ASSERT_TRUE(record) << name;
    EXPECT_EQ(json_in(encode_record(*record)), json_in(bytes)) << name;
  }
}

TEST(HelixRecord, IsGzippedWhenItIsLargeOrAsksForThat) {
  EXPECT_TRUE(is_gzip(encode_record({"a", {{"enableCompression", "true"}}})));
  EXPECT_TRUE(is_gzip(encode_record({"a", {{"k", std::string(record_plain_size_max, 'x')}}})));
  EXPECT_FALSE(is_gzip(encode_record({"a"})));
}

TEST(HelixRecord, ASmallOneCannotUnpackIntoEndlessValues) {
  std::string values;
  for (int count = 0; count < 100'000; ++count) {
    values += R"("",)";
  }
  std::string bytes = gzip(R"({"listFields":{"a":[)");
  const std::string member = gzip(values);
  for (int count = 0; count < 50; ++count) {
    bytes += member;
  }
  EXPECT_EQ(decode_record(bytes).error().message,
            "not a Helix record: it has more than 4000000 values");
}

TEST(HelixRecord, WhatIsNoRecordIsAnErrorAndNeverAnEmptyOne) {
  for (const char* bytes :
       {"", "null", "7", "[]", R"({"id":"a")", R"({"id":{}})", R"({"mapFields":{"a":"b"}})",
        R"({"mapFields":{"a":["b"]}})", R"({"listFields":{"a":{"b":"c"}}})",
        R"({"simpleFields":[]})", R"({"mapFields":{"a":{"b":{}}}})", "\x1f\x8b cut"}) {
    EXPECT_FALSE(decode_record(bytes)) << bytes;
  }
  EXPECT_FALSE(decode_as<ResourceState>("{}"));
  EXPECT_EQ(*decode_record(R"({"x":[{"id":"b"}],"id":"a","simpleFields":{"n":1,"z":null}})"),
            (Record{"a", {{"n", "1"}}}));
}

TEST(HelixModels, WriteWhatPinotWrote) {
  expect_rewritten_whole<ResourceState>({"ideal-state", "ideal-state-disabled", "external-view",
                                         "external-view-empty", "broker-resource-ideal-state"});
  expect_rewritten_whole<InstanceConfig>(
      {"instance-server", "instance-broker", "instance-controller"});
  expect_rewritten_whole<LogicalTableConfig>({"logical-table"});
  expect_rewritten_whole<DatabaseConfig>({"database-config"});
  expect_rewritten_whole<SchemaRecord>({"schema"});
  expect_rewritten_whole<Lineage>({"lineage-completed", "lineage-in-progress"});
  EXPECT_EQ(ResourceState::create("bare_OFFLINE", 1).to_record(),
            helix_sample("ideal-state-empty"));
}

TEST(HelixModels, ReadPinotsStatesAndInstances) {
  EXPECT_EQ(helix_model<ResourceState>("ideal-state").state_of("pair_1", "Server_localhost_8098"),
            ReplicaState::online);
  EXPECT_FALSE(helix_model<ResourceState>("ideal-state-disabled").enabled);
  EXPECT_EQ(helix_model<CurrentState>("current-state-server"),
            (CurrentState{"pair_OFFLINE", "100000ca6c5000d", {{"pair_1", ReplicaState::online}}}));
  EXPECT_EQ(helix_model<LiveInstance>("live-instance-server").session,
            session_name(0x100000ca6c5000d));

  const auto server = helix_model<InstanceConfig>("instance-server");
  EXPECT_EQ(server.address, (Address{"localhost", 8098}));
  EXPECT_TRUE(server.is_routable() && server.has_tag("DefaultTenant_OFFLINE"));
  EXPECT_EQ(InstanceConfig::from_record({"Server_a_b_81"})->address, (Address{"a_b", 81}));
  EXPECT_FALSE(InstanceConfig::from_record({"Server_a_1", {{"HELIX_ENABLED", "FALSE"}}})->enabled);
}

TEST(HelixModels, ReadPinotsTablesAndSegments) {
  const auto table = helix_model<TableConfig>("table-config");
  EXPECT_EQ(table.name, "pair_OFFLINE");
  EXPECT_EQ(table.time_column, "t");
  EXPECT_EQ(table.server_tag, "DefaultTenant_OFFLINE");
  EXPECT_TRUE(table.null_handling);

  const auto logical = helix_model<LogicalTableConfig>("logical-table");
  EXPECT_TRUE(logical.members.at("w1_OFFLINE").multi_cluster);
  EXPECT_EQ(logical.query.timeout_ms, 9000);
  EXPECT_EQ(logical.quota.queries_per_second, 1000);

  const auto segment = helix_model<SegmentMetadata>("segment-metadata");
  EXPECT_EQ(segment.end_time_ms, 1704240000000);
  EXPECT_EQ(segment.total_docs, 3);
  EXPECT_FALSE(helix_model<SegmentMetadata>("segment-metadata-no-time").end_time_ms);
  const Record in_days{"s", {{"segment.end.time", "2"}, {"segment.time.unit", "DAYS"}}};
  EXPECT_EQ(SegmentMetadata::from_record(in_days)->end_time_ms, 172'800'000);

  EXPECT_THAT(helix_model<Lineage>("lineage-completed").hidden_segments(),
              testing::ElementsAre("merged_0", "merged_1"));
  EXPECT_THAT(helix_model<Lineage>("lineage-in-progress").hidden_segments(),
              testing::ElementsAre("merged_2"));
}

TEST(HelixModels, PartitionsThatCannotBeReadAreLeftOut) {
  const auto ids_in = [](const char* text) {
    const Record record{"s", {{"segment.partition.metadata", text}}};
    return partition_ids(SegmentMetadata::from_record(record)->partitions);
  };
  EXPECT_THAT(
      ids_in(R"({"columnPartitionMap":{"a":{"partitions":[0,2]},"b":{"partitions":["x"]},"c":1}})"),
      testing::ElementsAre("a_0", "a_2"));
  for (const char* text : {"", "{", "7", R"({"columnPartitionMap":[]})"}) {
    EXPECT_THAT(ids_in(text), testing::IsEmpty()) << text;
  }
}

TEST(TableConfigJson, AFieldOfTheWrongTypeIsNamed) {
  Json json = TableConfig::minimal_json("t_OFFLINE");
  json["segmentsConfig"]["replication"] = "many";
  EXPECT_EQ(TableConfig::from_json(json).error().message,
            "'segmentsConfig.replication' must be an integer");
  json["segmentsConfig"] = 3;
  EXPECT_EQ(TableConfig::from_json(json).error().message, "'segmentsConfig' must be an object");
  EXPECT_FALSE(TableConfig::from_json(Json::array()));
}

TEST(TableNames, TheHeaderIsPrefixedAndMustAgreeWithAPrefix) {
  EXPECT_EQ(*qualify_table_name("t", ""), "t");
  EXPECT_EQ(*qualify_table_name("t", "db"), "db.t");
  EXPECT_EQ(*qualify_table_name("db.t", ""), "db.t");
  EXPECT_EQ(*qualify_table_name("DEFAULT.t", ""), "t");
  EXPECT_EQ(*qualify_table_name("t", "default"), "t");
  EXPECT_EQ(*qualify_table_name("DB.t", "db", NameCase::ignored), "DB.t");
  EXPECT_FALSE(qualify_table_name("DB.t", "db"));
  EXPECT_FALSE(qualify_table_name("default.t", "db"));
  EXPECT_FALSE(qualify_table_name("a.b.c", ""));
  EXPECT_FALSE(qualify_table_name("t", "a.b"));
}

TEST(DateTimeFormats, ConvertBothWaysAndTruncate) {
  struct Case {
    const char* format;
    const char* text;
    std::int64_t milliseconds;
  };
  // 2024-01-02T03:04:05.678Z, and what is left of it.
  constexpr std::int64_t instant = 1'704'164'645'678;
  for (const Case& each : std::initializer_list<Case>{
           {"1:DAYS:EPOCH", "19724", 1'704'153'600'000},
           {"5:MINUTES:EPOCH", "5680548", 1'704'164'400'000},
           {"EPOCH|NANOSECONDS", "1704164645678000000", instant},
           {"1:DAYS:SIMPLE_DATE_FORMAT:yyyy", "2024", 1'704'067'200'000},
           {"1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd tz(Asia/Tokyo)", "20240102", 1'704'121'200'000},
           {"SIMPLE_DATE_FORMAT|yyyy-MM-dd'T'HH:mm:ss.SSSZ", "2024-01-02T03:04:05.678+0000",
            instant},
           {"SIMPLE_DATE_FORMAT|d MMM yy", "2 Jan 24", 1'704'153'600'000},
           {"SIMPLE_DATE_FORMAT", "2024-01-02T03:04:05Z", 1'704'164'645'000}}) {
    const Result<DateTimeFormat> format = DateTimeFormat::parse(each.format);
    ASSERT_TRUE(format) << format.error().message;
    EXPECT_EQ(format->from_milliseconds(instant), each.text);
    const Result<std::int64_t> read = format->to_milliseconds(each.text);
    EXPECT_EQ(read ? *read : -1, each.milliseconds) << each.format;
  }
}

TEST(DateTimeFormats, RefuseWhatTheyCannotRead) {
  for (const char* format : {"", "1:WEEKS:EPOCH", "0:DAYS:EPOCH", "SIMPLE_DATE_FORMAT|yyyy-qq",
                             "SIMPLE_DATE_FORMAT|yyyy|Europe/Atlantis"}) {
    EXPECT_FALSE(DateTimeFormat::parse(format)) << format;
  }
  for (const char* day : {"20240230", "2024", "20240101x"}) {
    EXPECT_FALSE(DateTimeFormat::parse("SIMPLE_DATE_FORMAT|yyyyMMdd")->to_milliseconds(day)) << day;
  }
  EXPECT_FALSE(DateTimeFormat::parse("1:DAYS:EPOCH")->to_milliseconds("9000000000000000000"));
}

}  // namespace
}  // namespace cuvee
