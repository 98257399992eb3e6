#include <gmock/gmock.h>

#include "broker/base/random.h"
#include "broker/routing/assign.h"
#include "broker/routing/query_route.h"
#include "broker/scatter/own_partitions.h"
#include "sim/kernel/simulation.h"

namespace cuvee {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using Placement = NameMap<std::vector<std::string>>;

constexpr std::int64_t day_ms = 86'400'000;

std::shared_ptr<SegmentStates> all_online(const Placement& servers_by_segment) {
  ResourceState state{.resource = "t"};
  for (const auto& [segment, servers] : servers_by_segment) {
    for (const std::string& server : servers) {
      state.partitions[segment][server] = ReplicaState::online;
    }
  }
  return std::make_shared<SegmentStates>(*SegmentStates::decode(encode_record(state.to_record())));
}

void set_summary(TableSnapshot& table, const std::string& segment, SegmentSummary summary) {
  auto summaries = std::make_shared<std::vector<SegmentSummary>>(*table.summaries);
  summaries->at(table.ideal_state->find(segment).value()) = std::move(summary);
  table.summaries = summaries;
}

/// One cluster with the servers a, b and c, changed by hand.
class Routing : public testing::Test {
 protected:
  Routing() {
    cluster_.name = "paris";
    for (const char* id : {"a", "b", "c"}) {
      set_server(id, true);
    }
  }

  void set_server(const std::string& id, bool enabled) {
    auto instance = std::make_shared<InstanceConfig>();
    instance->enabled = enabled;
    cluster_.instances.set(id, instance);
    cluster_.live_instances.set(id, std::make_shared<LiveInstance>());
  }

  TableSnapshot& add_table(const std::string& name, const Placement& placement,
                           const Json& settings = Json::object()) {
    Json json = TableConfig::minimal_json(name, 1, "at");
    json.merge_patch(settings);
    auto table = std::make_shared<TableSnapshot>();
    table->name = name;
    table->config = std::make_shared<TableConfig>(*TableConfig::from_json(json));
    set_time_format(*table, "1:HOURS:EPOCH");
    table->ideal_state = table->external_view = all_online(placement);
    table->lineage = std::make_shared<Lineage>();
    table->summaries = std::make_shared<std::vector<SegmentSummary>>(table->ideal_state->size());
    cluster_.tables.set(name, table);
    return *table;
  }

  static void set_time_format(TableSnapshot& table, const std::string& format) {
    const Field time{
        .name = "at", .type = Type::int64, .kind = FieldKind::date_time, .format = format};
    table.schema = std::make_shared<Schema>(Schema{.name = table.name, .fields = {time}});
  }

  static void set_end(TableSnapshot& table, const std::string& segment, int day, int rows) {
    set_summary(table, segment, {.rows = rows, .end_time_ms = day * day_ms});
  }

  void add_logical(const std::string& name, const std::vector<std::string>& members) {
    auto logical = std::make_shared<LogicalTableSnapshot>();
    logical->name = logical->config.name = name;
    for (const std::string& member : members) {
      logical->config.members[member].multi_cluster = true;
    }
    logical->config.time_boundary = {.included_tables = members};
    cluster_.logical_tables.set(name, logical);
  }

  [[nodiscard]] ClusterSnapshotPtr snapshot() const {
    return std::make_shared<ClusterSnapshot>(cluster_);
  }
  [[nodiscard]] TableRoutes routes(const std::string& table) const {
    return make_routes(cluster_, cluster_.tables.find(table));
  }
  [[nodiscard]] QueryResult<QueryRoute> route(const std::string& name, Instant now = {}) const {
    return route_table({.local = {"paris", snapshot()}, .now = now},
                       *look_up_table(cluster_, {name}), {.tags = {"DefaultTenant_BROKER"}}, false);
  }
  [[nodiscard]] Placement assigned(const std::string& table, const ReplicaChoice& choice) const {
    const TableRoutes table_routes = routes(table);
    Placement segments;
    for (const Assignment& assignment : assign_all(table_routes, choice)) {
      segments[table_routes.servers[assignment.server].id] = segments_of(table_routes, assignment);
    }
    return segments;
  }
  /// The tables that a reference stands for, or its error.
  [[nodiscard]] std::string lookup(const TableReference& reference) const {
    const QueryResult<NamedTable> named = look_up_table(cluster_, reference);
    if (!named) {
      return std::to_string(to_number(named.error().code));
    }
    std::string names;
    for (const TableSnapshotPtr& table : named->physical) {
      names += "[" + table->name + "]";
    }
    return names;
  }

  ClusterSnapshot cluster_;
};

TEST_F(Routing, HeaderAndPrefixChooseTheDatabaseAndMustAgree) {
  add_table("t_OFFLINE", {});
  add_table("shop.t_OFFLINE", {});
  EXPECT_EQ(lookup({"default.T"}), "[t_OFFLINE]");
  EXPECT_EQ(lookup({"t", "shop"}), "[shop.t_OFFLINE]");
  EXPECT_EQ(lookup({"SHOP.t_offline", "shop", "shop"}), "[shop.t_OFFLINE]");
  EXPECT_EQ(lookup({"t", "lab"}), "");
  EXPECT_EQ(lookup({"shop.t", "lab"}), "700");
  EXPECT_EQ(lookup({"t", "", "shop"}), "700");
  EXPECT_EQ(lookup({.name = "T", .name_case = NameCase::exact}), "");
}

TEST_F(Routing, TablesThatDifferInCaseAreNotHalvesOfOne) {
  add_table("Sales_OFFLINE", {});
  add_table("sales_REALTIME", {});
  EXPECT_EQ(lookup({"sales"}), "[sales_REALTIME]");
  EXPECT_EQ(lookup({"SALES"}), "[Sales_OFFLINE]");
}

TEST_F(Routing, ReplicaNeedsIdealStateViewAndAnEnabledServer) {
  add_table("t_OFFLINE", {{"s0", {"a", "b"}}, {"s1", {"a"}}, {"s2", {"c"}}}).external_view =
      all_online({{"s0", {"b", "c"}}, {"s1", {"b"}}, {"s2", {"c"}}, {"dropped", {"a"}}});
  set_server("c", false);
  EXPECT_THAT(assigned("t_OFFLINE", {}), ElementsAre(Pair("b", ElementsAre("s0"))));
  EXPECT_THAT(routes("t_OFFLINE").unavailable, ElementsAre("s1", "s2"));
}

TEST_F(Routing, LineageShowsOneSideOfEachReplacement) {
  auto lineage = std::make_shared<Lineage>();
  lineage->entries["1"] = {{"old"}, {"merged"}, LineageState::completed};
  lineage->entries["2"] = {{"kept"}, {"pending"}, LineageState::in_progress};
  add_table("t_OFFLINE", {{"old", {"a"}}, {"merged", {"a"}}, {"kept", {"a"}}, {"pending", {"a"}}})
      .lineage = lineage;
  EXPECT_THAT(assigned("t_OFFLINE", {}), ElementsAre(Pair("a", ElementsAre("kept", "merged"))));
}

TEST_F(Routing, NewSegmentIsExcusedForFiveMinutes) {
  TableSnapshot& table = add_table("t_OFFLINE", {{"fresh", {"a"}}});
  table.external_view = all_online({});
  table.new_segments["fresh"] = Instant();
  EXPECT_FALSE(route("t", Instant(299s))->members.at(0).unavailable);
  EXPECT_THAT(describe(route("t", Instant(300s))->members.at(0).unavailable.value()).message,
              "1 segments unavailable: [fresh], with routing policy: balanced [offline]");
}

TEST_F(Routing, NewSegmentIsLoadingOnlyWhileOneOfItsServersIsLiveAndEnabled) {
  TableSnapshot& table = add_table("t_OFFLINE", {{"fresh", {"a", "b"}}});
  table.external_view = all_online({});
  table.new_segments["fresh"] = Instant();
  RouteCache cache;
  const auto is_loading = [&] {
    return cache.routes(snapshot(), cluster_.tables.find("t_OFFLINE"))->is_loading("fresh", {});
  };
  set_server("a", false);
  EXPECT_TRUE(is_loading());
  cluster_.live_instances.set("b", nullptr);
  EXPECT_FALSE(is_loading());
  set_server("a", true);
  EXPECT_TRUE(is_loading());
}

TEST_F(Routing, LargeTableIsReadOnceAndEvenlyThoughItsSegmentsShareUnits) {
  Placement ideal;
  for (int index = 0; index < 3001; ++index) {
    ideal["s" + std::to_string(index)] = {"a", "b"};
  }
  add_table("t_OFFLINE", ideal);
  const Placement asked = assigned("t_OFFLINE", {});
  std::set<std::string> all(asked.at("a").begin(), asked.at("a").end());
  all.insert(asked.at("b").begin(), asked.at("b").end());
  EXPECT_EQ(all.size(), 3001);
  EXPECT_EQ(asked.at("a").size() + asked.at("b").size(), 3001);
  EXPECT_NEAR(asked.at("a").size(), 1500, 15);
}

TEST_F(Routing, OfflineHalfWhoseSegmentTimesAreUnreadIsReported) {
  add_table("t_OFFLINE", {{"s0", {"a"}}}).summaries = nullptr;
  add_table("t_REALTIME", {{"r0", {"a"}}});
  EXPECT_THAT(describe(route("t")->losses.at(0)).message, HasSubstr("still being read"));
}

TEST_F(Routing, BalancedSpreadsSegmentsAndReplicaGroupKeepsThemTogether) {
  const Placement mirrored{{"s0", {"a", "b"}}, {"s1", {"a", "b"}}};
  add_table("spread_OFFLINE", mirrored);
  add_table("group_OFFLINE", mirrored, {{"routing", {{"instanceSelectorType", "replicaGroup"}}}});
  EXPECT_EQ(assigned("spread_OFFLINE", {.turn = 1}), (Placement{{"a", {"s1"}}, {"b", {"s0"}}}));
  EXPECT_EQ(assigned("group_OFFLINE", {.turn = 0}), (Placement{{"a", {"s0", "s1"}}}));
  EXPECT_EQ(assigned("group_OFFLINE", {.turn = 1}), (Placement{{"b", {"s0", "s1"}}}));
}

TEST_F(Routing, SuspectIsAskedOnlyForWhatNobodyElseHas) {
  add_table("t_OFFLINE", {{"s0", {"a", "b"}}, {"s1", {"a"}}});
  EXPECT_EQ(
      assigned("t_OFFLINE", {.is_suspect = [](const auto& server) { return server.id == "a"; }}),
      (Placement{{"a", {"s1"}}, {"b", {"s0"}}}));
}

TEST_F(Routing, UpsertPartitionIsReadOnOneServerOrReported) {
  const Placement ideal{{"t__0__0__x", {"a", "b"}}, {"t__0__1__x", {"b", "c"}}};
  TableSnapshot& table = add_table("t_REALTIME", ideal, {{"upsertConfig", {{"mode", "FULL"}}}});
  for (const std::uint64_t turn : {0, 1}) {
    EXPECT_EQ(assigned("t_REALTIME", {.turn = turn}),
              (Placement{{"b", {"t__0__0__x", "t__0__1__x"}}}));
  }
  table.external_view = all_online({{"t__0__0__x", {"a"}}, {"t__0__1__x", {"c"}}});
  EXPECT_EQ(assigned("t_REALTIME", {}), (Placement{{"a", {"t__0__0__x"}}}));
  EXPECT_THAT(routes("t_REALTIME").unavailable, ElementsAre("t__0__1__x"));
}

TEST_F(Routing, UpsertRequestNamesItsPartitionsAsTheirSegmentsDo) {
  const Placement ideal{
      {"t__0__0__x", {"a"}}, {"up__t__0__17__x", {"a"}}, {"t__1__0__x", {"b"}}, {"pushed", {"b"}}};
  TableSnapshot& table = add_table("t_REALTIME", ideal, {{"upsertConfig", {{"mode", "FULL"}}}});
  set_summary(table, "pushed",
              {.partitions = std::make_shared<std::vector<ColumnPartitions>>(
                   1, ColumnPartitions{"user_id", {1}})});
  const TableRoutes all = routes("t_REALTIME");
  std::vector<std::string> filters;
  for (const Assignment& assignment : assign_all(all, {})) {
    EXPECT_EQ(assignment.units.size(), 1);
    PinotQuery query{.filter = Expression::identifier("asked")};
    EXPECT_TRUE(keep_to_own_partitions(all, assignment, pinot_1_5, query));
    filters.push_back(to_string(*query.filter));
  }
  EXPECT_THAT(filters, testing::UnorderedElementsAre(
                           "and(regexp_like($segmentName,'__(0)__(_?[^_])*__(_?[^_])*_?$'),asked)",
                           "and(or(regexp_like($segmentName,'__(1)__(_?[^_])*__(_?[^_])*_?$'),"
                           "regexp_like($partitionId,'_(1)$')),asked)"));
}

TEST_F(Routing, OlderUpsertServerIsToldWhichSegmentsToLeaveOut) {
  TableSnapshot& table = add_table("t_REALTIME", {{"first", {"a"}}, {"second", {"a", "b"}}},
                                   {{"upsertConfig", {{"mode", "FULL"}}}});
  for (const auto& [name, partition] : {std::pair("first", 0), std::pair("second", 1)}) {
    const std::vector<ColumnPartitions> held{{"id", {partition}}};
    set_summary(table, name, {.partitions = std::make_shared<std::vector<ColumnPartitions>>(held)});
  }
  const TableRoutes all = routes("t_REALTIME");
  PinotQuery of_a;
  EXPECT_FALSE(keep_to_own_partitions(all, {.server = 0, .units = {0}}, pinot_1_4, of_a));
  EXPECT_EQ(to_string(*of_a.filter), "not_in($segmentName,'second')");
  PinotQuery of_b;
  // Another server is asked too, and both may have a new partition.
  EXPECT_FALSE(keep_to_own_partitions(all, {.server = 1, .units = {1}}, pinot_1_4, of_b));
  EXPECT_EQ(to_string(*of_b.filter), "not_in($segmentName,'first')");
}

TEST_F(Routing, EachSegmentIsAskedOfOneServerThatHasItOrIsReported) {
  Random random(1);
  for (std::uint64_t turn = 0; turn < 200; ++turn) {
    Placement ideal;
    Placement view;
    std::vector<std::string> expected;
    for (const char* segment : {"s0", "s1", "s2", "s3", "s4"}) {
      for (const char* server : {"a", "b", "c"}) {
        if (random.percent(70)) {
          ideal[segment].emplace_back(server);
        }
        if (random.percent(70)) {
          view[segment].emplace_back(server);
        }
      }
      if (ideal.contains(segment)) {
        expected.emplace_back(segment);
      }
    }
    const char* selector = turn % 3 == 0 ? "strictReplicaGroup" : "balanced";
    add_table("t_OFFLINE", ideal, {{"routing", {{"instanceSelectorType", selector}}}})
        .external_view = all_online(view);

    std::vector<std::string> accounted = routes("t_OFFLINE").unavailable;
    for (const auto& [server, segments] : assigned("t_OFFLINE", {.turn = turn})) {
      for (const std::string& segment : segments) {
        EXPECT_THAT(ideal[segment], testing::Contains(server));
        EXPECT_THAT(view[segment], testing::Contains(server));
        accounted.push_back(segment);
      }
    }
    ASSERT_THAT(accounted, testing::UnorderedElementsAreArray(expected)) << "turn " << turn;
  }
}

TEST_F(Routing, BoundaryIsAPushPeriodBeforeTheNewestRoutedRow) {
  const Placement ideal{{"full", {"a"}}, {"empty", {"a"}}, {"loading", {"a"}}};
  const Json hourly{{"segmentsConfig", {{"segmentPushFrequency", "HOURLY"}}}};
  for (const auto& [settings, hour] :
       {std::pair(Json::object(), "216"), std::pair(hourly, "239")}) {
    TableSnapshot& table = add_table("t_OFFLINE", ideal, settings);
    table.external_view = all_online({{"full", {"a"}}, {"empty", {"a"}}});
    set_end(table, "full", 10, 5);
    set_end(table, "empty", 20, 0);
    set_end(table, "loading", 30, 5);
    EXPECT_EQ(time_boundary_of(routes("t_OFFLINE")).value().value, hour);
  }
}

TEST_F(Routing, MemberThatSpellsTimeDifferentlyIsRefused) {
  set_end(add_table("old_OFFLINE", {{"s0", {"a"}}}), "s0", 10, 5);
  set_time_format(add_table("new_REALTIME", {{"s0", {"a"}}}), "1:DAYS:EPOCH");
  add_logical("both", {"old_OFFLINE", "new_REALTIME"});
  EXPECT_THAT(route("both").error().message, HasSubstr("'new_REALTIME' of cluster 'paris'"));
}

TEST_F(Routing, MemberOfAnotherDatabaseIsRefused) {
  add_table("shop.t_OFFLINE", {});
  add_logical("leak", {"shop.t_OFFLINE"});
  EXPECT_EQ(route("leak").error().code, ErrorCode::query_validation);
}

TEST_F(Routing, OneServerIdInTwoClustersIsTwoServers) {
  add_table("t_OFFLINE", {{"s0", {"a"}}});
  add_logical("all", {"t_OFFLINE"});
  FederationView federation{.local = {"paris", snapshot()}};
  cluster_.name = "lima";
  federation.remotes.push_back({"lima", snapshot()});
  const auto both = route_table(federation, *look_up_table(cluster_, {"all"}),
                                {.tags = {"DefaultTenant_BROKER"}}, true);
  ASSERT_EQ(both->members.size(), 2U);
  EXPECT_NE(both->members[0].routes->servers.at(0), both->members[1].routes->servers.at(0));
}

TEST_F(Routing, RoutesAreKeptUntilTheTableOrOneOfItsServersChanges) {
  add_table("t_OFFLINE", {{"s0", {"a"}}});
  RouteCache cache;
  const auto cached = [&] { return cache.routes(snapshot(), cluster_.tables.find("t_OFFLINE")); };
  const TableRoutesPtr first = cached();
  add_table("other_OFFLINE", {});
  set_server("b", false);
  EXPECT_EQ(cached(), first);
  set_server("a", false);
  EXPECT_THAT(cached()->units, IsEmpty());
}

TEST_F(Routing, EachServersOwnRoutesAreMadeOnceForAllQueries) {
  add_table("t_OFFLINE", {{"s0", {"a", "b"}}, {"s1", {"a", "b"}}}).external_view =
      all_online({{"s0", {"a", "b"}}, {"s1", {"a"}}});
  RouteCache cache;
  const auto cached = [&] {
    return cache.routes_by_server(snapshot(), cluster_.tables.find("t_OFFLINE"));
  };
  const NameMap<TableRoutesPtr> first = cached();
  EXPECT_THAT(first.at("a")->units.at(0).segments, ElementsAre("s0", "s1"));
  EXPECT_THAT(first.at("b")->units.at(0).segments, ElementsAre("s0"));
  EXPECT_THAT(first.at("b")->unavailable, ElementsAre("s1"));
  EXPECT_EQ(cached(), first);

  set_server("b", false);
  EXPECT_THAT(cached().at("b")->unavailable, ElementsAre("s0", "s1"));
}

TEST_F(Routing, PreparedRoutesServeBothTheNextSnapshotAndTheOneBefore) {
  sim::Simulation simulation{1};
  RouteCache cache;
  const auto cached = [&](const ClusterSnapshotPtr& cluster) {
    return cache.routes(cluster, cluster->tables.find("t_OFFLINE"));
  };
  add_table("t_OFFLINE", {{"s0", {"a"}}});
  cluster_.large_tables = {"t_OFFLINE"};
  const ClusterSnapshotPtr before = snapshot();
  const TableRoutesPtr first = cached(before);
  add_table("t_OFFLINE", {{"s0", {"a"}}, {"s1", {"b"}}});
  const ClusterSnapshotPtr next = snapshot();

  simulation.run(cache.prepare(simulation.client(), next));

  const TableRoutesPtr second = cached(next);
  EXPECT_EQ(count_segments(*second), 2);
  EXPECT_EQ(cached(before), first);
  EXPECT_EQ(cached(next), second);
}

}  // namespace
}  // namespace cuvee
