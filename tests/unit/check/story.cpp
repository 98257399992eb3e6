#include "story.h"

#include <algorithm>
#include <span>
#include <utility>

#include "broker/base/big_endian.h"
#include "broker/helix/instance.h"
#include "broker/helix/logical_table.h"
#include "broker/helix/resource_state.h"
#include "broker/wire/request.h"
#include "fakes/rows/segment.h"

namespace cuvee::sim {
namespace {

constexpr const char* story_broker = "east/broker1";

std::string cluster_in(const std::string& table) { return table.substr(0, table.find('/')); }
std::string name_in(const std::string& table) { return table.substr(table.find('/') + 1); }

std::size_t leaf_number(const Story::Asked& asked) {
  return asked.leaf.empty() ? 0 : std::stoul(asked.leaf);
}

Schema story_schema() {
  return {.name = "any",
          .fields = {{.name = "n",
                      .type = Type::int64,
                      .kind = FieldKind::date_time,
                      .format = "1:DAYS:EPOCH",
                      .granularity = "1:DAYS"}},
          .primary_key = {"n"}};
}

SegmentCopy story_copy(const std::string& table, const std::string& segment,
                       std::vector<std::int64_t> values) {
  Segment content{.schema = story_schema()};
  content.rows.add("n", Column::of_integers(Type::int64, std::move(values)));
  return {cluster_in(table), name_in(table), segment,
          std::make_shared<const std::string>(encode_segment(content))};
}

}  // namespace

std::string story_frame(const std::string& payload) {
  ByteWriter frame;
  frame.text(payload);
  return frame.take();
}

Story::Story()
    : checker({{"east", "west"},
               {{story_broker,
                 {.cluster = "east",
                  .remotes = {"west"},
                  .shard_lists = {{"default", {{"east"}, {1}}},
                                  {"both", {{"east", "west"}, {1, 2}}}}}}}},
              [this] { return now; }) {
  for (const char* cluster : {"east", "west"}) {
    write(cluster, "LIVEINSTANCES/server1", LiveInstance{"server1", "1"}.to_record());
  }
  load("east/e_OFFLINE", "e_0", {1, 2});
  load("east/e_OFFLINE", "e_1", {4});
  load("west/w_OFFLINE", "w_0", {8});
  define("sales", {{"e_OFFLINE", false}, {"w_OFFLINE", true}});
  checker.on_mark(story_broker, {EventKind::node_start});
  wait(1s);
}

void Story::write(const std::string& cluster, const std::string& path, const Record& record) {
  const std::string data = encode_record(record);
  checker.on_znode(cluster, path, &data);
}

void Story::publish(const std::string& table) {
  ResourceState ideal = ResourceState::create(name_in(table), 1);
  ResourceState view = ideal;
  for (const auto& [segment, stored] : tables_[table]) {
    for (int replica = 1; replica <= stored.replicas; ++replica) {
      const std::string server = "server" + std::to_string(replica);
      ideal.partitions[segment][server] = ReplicaState::online;
      view.partitions[segment][server] =
          stored.is_online ? ReplicaState::online : ReplicaState::offline;
    }
  }
  write(cluster_in(table), "IDEALSTATES/" + name_in(table), ideal.to_record());
  write(cluster_in(table), "EXTERNALVIEW/" + name_in(table), view.to_record());
}

void Story::load(const std::string& table, const std::string& segment,
                 std::vector<std::int64_t> values, bool is_online) {
  const std::string cluster = cluster_in(table);
  const std::string name = name_in(table);
  if (!tables_.contains(table)) {
    const std::string raw(raw_table_name(name));
    write(cluster, "PROPERTYSTORE/SCHEMAS/" + raw,
          SchemaRecord{raw, to_json_text(story_schema())}.to_record());
    Json config = TableConfig::minimal_json(name, 1, "n");
    if (name.starts_with("keyed")) {
      config["upsertConfig"] = {{"mode", "FULL"}};
    }
    write(cluster, "PROPERTYSTORE/CONFIGS/TABLE/" + name,
          TableConfig::from_json(config)->to_record());
  }
  const SegmentMetadata metadata{.name = segment,
                                 .total_docs = std::ssize(values),
                                 .start_time_ms = 0,
                                 .end_time_ms = std::ranges::max(values) * to_milliseconds(24h)};
  tables_[table][segment] = {std::ssize(values), is_online};
  SegmentCopy copy = story_copy(table, segment, std::move(values));
  tables_[table][segment].crcs[""] = segment_crc(*copy.blob);
  checker.on_segment(std::move(copy));
  write(cluster, "PROPERTYSTORE/SEGMENTS/" + name + "/" + segment, metadata.to_record());
  publish(table);
}

void Story::drift(const std::string& table, const std::string& segment,
                  std::vector<std::int64_t> values, const std::string& server) {
  SegmentCopy copy = story_copy(table, segment, std::move(values));
  copy.only = copy.cluster + "/" + server;
  tables_[table][segment].crcs[server] = segment_crc(*copy.blob);
  checker.on_segment(std::move(copy));
}

void Story::set_online(const std::string& table, const std::string& segment, bool is_online) {
  tables_[table][segment].is_online = is_online;
  publish(table);
}

void Story::set_replicas(const std::string& table, const std::string& segment, int replicas) {
  tables_[table][segment].replicas = replicas;
  publish(table);
}

void Story::replace(const std::string& table, const std::string& older, const std::string& newer,
                    LineageState state) {
  const Lineage lineage{name_in(table), {{"entry", {{older}, {newer}, state}}}};
  write(cluster_in(table), "PROPERTYSTORE/SEGMENT_LINEAGE/" + name_in(table), lineage.to_record());
}

void Story::define(const std::string& logical, const std::map<std::string, bool>& members) {
  LogicalTableConfig config{.name = logical, .offline_reference = members.begin()->first};
  for (const auto& [member, multi_cluster] : members) {
    config.members[member] = {multi_cluster};
  }
  write("east", "PROPERTYSTORE/LOGICAL/TABLE/" + logical, config.to_record());
}

void Story::wait(Duration duration) {
  now += duration;
  checker.on_heard(story_broker, "east");
  if (!is_west_silent) {
    checker.on_heard(story_broker, "west");
  }
}

ScanClaim Story::scan_of(const Asked& asked, std::int64_t request_id) {
  const auto copies = [&](std::span<const std::string> names,
                          std::vector<ScanClaim::Segment>& list) {
    for (const std::string& name : names) {
      auto& crcs = tables_[asked.table][name].crcs;
      list.push_back({name, crcs[crcs.contains(asked.server) ? asked.server : ""]});
    }
  };
  ScanClaim scan{"_" + std::to_string(request_id)};
  copies(std::span(asked.segments).subspan(asked.skipped), scan.read);
  copies(asked.read_unasked, scan.read);
  copies(asked.held, scan.held);
  if (!asked.copy.empty()) {
    scan.read[0].crc = segment_crc(*story_copy(asked.table, "", asked.copy).blob);
  }
  return scan;
}

void Story::claim_leaves(const Told& told, std::int64_t query_id, BrokerResponse& response) {
  std::vector<LeafClaim> leaves = told.leaves;
  for (const Asked& asked : told.asked) {
    if (std::ranges::count(leaves, leaf_number(asked), &LeafClaim::leaf) == 0) {
      leaves.push_back({0, leaf_number(asked), asked.leaf.substr(asked.leaf.find(':') + 1)});
    }
  }
  for (LeafClaim& leaf : leaves) {
    leaf.query_id = query_id;
    checker.on_claim(story_broker, leaf);
    for (const Pruning& pruning : leaf.prunings) {
      response.statistics.segments_pruned_by_broker += std::ssize(pruning.segments);
    }
  }
}

Metadata Story::exchange(const Asked& asked, const std::string& query_id) {
  InstanceRequest request{.request_id = next_id_++,
                          .query = {.table = name_in(asked.table),
                                    .select = {Expression::identifier("n")},
                                    .options = {{"cuveeQueryId", query_id}}},
                          .segments = asked.segments};
  if (!asked.leaf.empty()) {
    request.query.options["cuveeLeaf"] = asked.leaf;
  }
  if (asked.boundary) {
    request.query.filter = Expression::call(
        asked.table.ends_with("_OFFLINE") ? Op::less_or_equal : Op::greater,
        {Expression::identifier("n"), Expression::literal(Value::int32(*asked.boundary))});
  }
  const std::string server = cluster_in(asked.table) + "/" + asked.server;
  for (const char byte : story_frame(encode_request(request))) {
    checker.on_request_bytes(1, story_broker, server, {&byte, 1});
  }
  DataTable reply{.rows = Batch{{"n"}, {Column(Type::int64)}}};
  auto& numbers = reply.metadata.numbers;
  numbers[MetadataKey::request_id] = request.request_id;
  const ScanClaim scan = scan_of(asked, request.request_id);
  checker.on_claim(server, scan);
  for (const ScanClaim::Segment& segment : scan.read) {
    ++numbers[MetadataKey::segments_queried];
    numbers[MetadataKey::total_docs] += tables_[asked.table][segment.name].rows;
  }
  checker.on_reply_bytes(1, story_frame(*encode_data_table(reply)));
  return reply.metadata;
}

std::string Story::tell(const Told& told) {
  const std::string id = std::to_string(next_id_++);
  const std::string tag = "tag" + id;
  checker.on_query(tag, told.question);
  checker.on_mark(story_broker,
                  {.kind = EventKind::query_begin, .query_id = std::stoll(id), .tag = tag});
  BrokerResponse response{.rows = Batch(), .request_id = id};
  claim_leaves(told, std::stoll(id), response);
  for (const Asked& asked : told.asked) {
    const Metadata reply = exchange(asked, id);
    if (asked.is_counted) {
      response.statistics.add(reply, false);
      checker.on_claim(story_broker, MergeClaim{std::stoll(id), leaf_number(asked),
                                                reply.number(MetadataKey::request_id)});
    }
  }
  checker.on_mark(story_broker, {EventKind::node_pause});
  now += told.paused;
  checker.on_mark(story_broker, {EventKind::node_resume});
  now += told.takes - told.paused;
  checker.on_mark(story_broker, {.kind = EventKind::query_end, .query_id = std::stoll(id)});

  for (std::size_t index = 0; index < (told.rows.empty() ? 1 : told.rows[0].size()); ++index) {
    Column column(Type::int64);
    for (const auto& row : told.rows) {
      column.append_integer(row[index]);
    }
    response.rows->add("column", std::move(column));
  }
  for (const int code : told.errors) {
    response.errors.push_back({static_cast<ErrorCode>(code), "why"});
  }
  if (told.amend) {
    told.amend(response);
  }
  checker.on_answer(tag, 200, to_json_text(response));
  return verdict();
}

std::string Story::verdict() {
  std::string text;
  for (; reported_ < checker.violations().size(); ++reported_) {
    const Violation& violation = checker.violations()[reported_];
    if (!ignored.contains(violation.invariant)) {
      text += (text.empty() ? "" : "\n") + name_of(violation.invariant) + ": " + violation.summary;
    }
  }
  return text;
}

}  // namespace cuvee::sim
