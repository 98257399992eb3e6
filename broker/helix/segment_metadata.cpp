#include "broker/helix/segment_metadata.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "broker/base/json_fields.h"
#include "broker/data/date_time_format.h"

namespace cuvee {
namespace {

using SegmentNumber = std::optional<std::int64_t> SegmentMetadata::*;
using SegmentText = std::string SegmentMetadata::*;

constexpr auto segment_numbers = std::to_array<std::pair<const char*, SegmentNumber>>(
    {{"segment.total.docs", &SegmentMetadata::total_docs},
     {"segment.crc", &SegmentMetadata::crc},
     {"segment.size.in.bytes", &SegmentMetadata::size_bytes},
     {"segment.start.time", &SegmentMetadata::start_time_ms},
     {"segment.end.time", &SegmentMetadata::end_time_ms},
     {"segment.creation.time", &SegmentMetadata::creation_time_ms},
     {"segment.push.time", &SegmentMetadata::push_time_ms},
     {"segment.refresh.time", &SegmentMetadata::refresh_time_ms}});

constexpr auto segment_texts = std::to_array<std::pair<const char*, SegmentText>>(
    {{"segment.download.url", &SegmentMetadata::download_url},
     {"segment.realtime.status", &SegmentMetadata::realtime_status}});

constexpr auto lineage_states =
    std::to_array<std::string_view>({"IN_PROGRESS", "COMPLETED", "REVERTED"});

std::string write_segment_partitions(const std::vector<ColumnPartitions>& columns) {
  Json json;
  for (const ColumnPartitions& held : columns) {
    Json& facts = json["columnPartitionMap"][held.column];
    facts = {{"functionName", held.function},
             {"numPartitions", held.partition_count},
             {"partitions", held.numbers}};
    if (!held.function_config.empty()) {
      facts["functionConfig"] = *parse_json(held.function_config);
    }
  }
  return dump_json(json);
}

}  // namespace

std::vector<ColumnPartitions> parse_segment_partitions(std::string_view text) {
  std::vector<ColumnPartitions> columns;
  const Result<Json> json = parse_json(text.empty() ? "null" : text);
  if (!json) {
    return columns;
  }
  for (const auto& [column, facts] : JsonFields(*json).at("columnPartitionMap").items()) {
    JsonFields fields(facts);
    const Json& numbers = fields.at("partitions");
    const Json& config = fields.at("functionConfig");
    if (numbers.is_array() && std::ranges::all_of(numbers, &Json::is_number_integer)) {
      columns.push_back({.column = column,
                         .numbers = numbers.get<std::vector<std::int64_t>>(),
                         .function = fields.text("functionName"),
                         .partition_count = fields.integer("numPartitions").value_or(0),
                         .function_config = config.empty() ? "" : dump_json(config)});
    }
  }
  return columns;
}

std::vector<std::string> partition_ids(const std::vector<ColumnPartitions>& columns) {
  std::vector<std::string> ids;
  for (const ColumnPartitions& held : columns) {
    for (const std::int64_t number : held.numbers) {
      ids.push_back(fmt::format("{}_{}", held.column, number));
    }
  }
  return ids;
}

Result<SegmentMetadata> SegmentMetadata::from_record(const Record& record) {
  if (record.id.empty()) {
    return invalid("segment metadata has no id");
  }
  SegmentMetadata metadata;
  metadata.name = record.id;
  for (const auto& [key, member] : segment_numbers) {
    CUVEE_ASSIGN(const auto number, record.integer(key));
    // Pinot writes a negative number where it does not know the value.
    metadata.*member = number.value_or(-1) < 0 ? std::nullopt : number;
  }
  for (const auto& [key, member] : segment_texts) {
    metadata.*member = record.text(key);
  }
  metadata.partitions = parse_segment_partitions(record.text(segment_partitions_key));
  const std::string_view unit = record.text("segment.time.unit");
  if ((metadata.start_time_ms || metadata.end_time_ms) && unit != "MILLISECONDS") {
    CUVEE_ASSIGN(const auto format, DateTimeFormat::parse(fmt::format("1:{}:EPOCH", unit)));
    for (auto* time : {&metadata.start_time_ms, &metadata.end_time_ms}) {
      if (*time) {
        CUVEE_ASSIGN(*time, format.to_milliseconds(std::to_string(**time)));
      }
    }
  }
  return metadata;
}

Record SegmentMetadata::to_record() const {
  Record record{.id = name};
  for (const auto& [key, member] : segment_numbers) {
    if (this->*member) {
      record.simple_fields[key] = std::to_string(*(this->*member));
    }
  }
  for (const auto& [key, member] : segment_texts) {
    if (!(this->*member).empty()) {
      record.simple_fields[key] = this->*member;
    }
  }
  if (!partitions.empty()) {
    record.simple_fields[segment_partitions_key] = write_segment_partitions(partitions);
  }
  if (start_time_ms || end_time_ms) {
    record.simple_fields["segment.time.unit"] = "MILLISECONDS";
  }
  return record;
}

std::string_view to_string(LineageState state) {
  return lineage_states.at(static_cast<std::size_t>(state));
}

std::set<std::string, std::less<>> Lineage::hidden_segments() const {
  std::set<std::string, std::less<>> hidden;
  for (const auto& [id, entry] : entries) {
    hidden.insert(entry.hidden().begin(), entry.hidden().end());
  }
  return hidden;
}

Result<Lineage> Lineage::from_record(const Record& record) {
  Lineage lineage{.table = record.id};
  for (const auto& [id, fields] : record.list_fields) {
    LineageEntry& entry = lineage.entries[id];
    const auto* state =
        fields.size() == 4 ? std::ranges::find(lineage_states, fields[2]) : lineage_states.end();
    if (state == lineage_states.end() || !absl::SimpleAtoi(fields[3], &entry.time_ms)) {
      return invalid(
          fmt::format("lineage entry '{}' of '{}' is not [from, to, state, time]", id, record.id));
    }
    entry.from = absl::StrSplit(fields[0], ',', absl::SkipEmpty());
    entry.to = absl::StrSplit(fields[1], ',', absl::SkipEmpty());
    entry.state = static_cast<LineageState>(state - lineage_states.begin());
  }
  return lineage;
}

Record Lineage::to_record() const {
  Record record{.id = table};
  for (const auto& [id, entry] : entries) {
    record.list_fields[id] = {absl::StrJoin(entry.from, ","), absl::StrJoin(entry.to, ","),
                              std::string(to_string(entry.state)), std::to_string(entry.time_ms)};
  }
  return record;
}

}  // namespace cuvee
