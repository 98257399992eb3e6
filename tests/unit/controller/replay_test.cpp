#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "broker/base/text.h"
#include "test_cluster.h"
#include "tests/support/samples.h"

// Sends the calls that were recorded from Pinot 1.5.1's controller, and compares the replies.

namespace cuvee::fakes {
namespace {

/// Calls that went unrecorded, by the call that they came before: a schema to post.
const std::map<std::string, std::string>& unrecorded_schemas() {
  static const std::map<std::string, std::string> schemas = {{"tables:6", "b"},
                                                             {"rebalance:1", "r"},
                                                             {"logical-tables:2", "l"},
                                                             {"logical-tables:31", "m"}};
  return schemas;
}

/// Where the fake differs on purpose.
bool is_left_out(const std::string& place, const std::string& path) {
  static const std::set<std::string> places = {
      "logical-tables:1",  // It wants no schema.
      "logical-tables:5",  // It names the key that is missing, where Pinot trips over a null.
      "databases:15"};     // It names the rate that it refuses, where Pinot says null.
  return places.contains(place) || path.starts_with("/quer") || path.starts_with("/clientQuery");
}

/// Whether both have the same keys, with values of the same kinds.
bool has_same_shape(const Json& ours, const Json& pinots) {
  if (ours.is_object() && pinots.is_object()) {
    return ours.size() == pinots.size() && std::ranges::all_of(ours.items(), [&](const auto& item) {
             return pinots.contains(item.key()) && has_same_shape(item.value(), pinots[item.key()]);
           });
  }
  return ours.type_name() == std::string_view(pinots.type_name());
}

class Replay {
 public:
  void run(const std::string& group) {
    int number = 0;
    for (const std::string& line : split(read_sample("controller/" + group + ".jsonl"), '\n')) {
      const std::string place = fmt::format("{}:{}", group, ++number);
      const Json call = *parse_json(line);
      prepare(place);
      if (!is_left_out(place, call["path"])) {
        SCOPED_TRACE(place + " " + dump_json(call["method"]) + " " + dump_json(call["path"]));
        compare(call, cluster_.sim.run(cluster_.send(request_of(call))));
        cluster_.sim.run_for(500ms);
        ++compared;
      }
    }
  }

  int compared = 0;

 private:
  void prepare(const std::string& place) {
    if (const auto schema = unrecorded_schemas().find(place);
        schema != unrecorded_schemas().end()) {
      cluster_.call("POST", "/schemas", R"({"schemaName":")" + schema->second + R"(",
        "dimensionFieldSpecs":[{"name":"id","dataType":"INT"},{"name":"s","dataType":"STRING"}]})");
    }
    if (place == "rebalance:1") {
      cluster_.call("POST", "/tables", dump_json(TableConfig::minimal_json("r_OFFLINE")));
      cluster_.upload("r", "r_0", {1});
    }
  }

  [[nodiscard]] std::string renamed(const Json& text) const {
    return absl::StrReplaceAll(text.get<std::string>(), names_);
  }

  [[nodiscard]] HttpRequest request_of(const Json& call) const {
    HttpRequest request{.method = call["method"], .target = renamed(call["path"])};
    if (const std::size_t json = request.target.find('{'); json != std::string::npos) {
      request.target = request.target.substr(0, json) + url_encode(request.target.substr(json));
    }
    if (call.contains("database")) {
      request.headers.emplace_back("Database", call["database"]);
    }
    if (call.contains("file")) {
      attach_upload(request, call["file"].get<std::string>());
    } else if (const auto body = call.find("request"); body != call.end()) {
      request.body = body->is_string() ? body->get<std::string>() : dump_json(*body);
    }
    return request;
  }

  /// Ids that each controller makes up for itself.
  void learn_names(const Json& ours, const Json& pinots) {
    if (pinots.contains("segmentLineageEntryId")) {
      names_.emplace_back(pinots["segmentLineageEntryId"], ours.value("segmentLineageEntryId", ""));
    }
    const std::string status = pinots.is_object() ? pinots.value("status", "") : "";
    if (const std::size_t name = status.find("a_1798"); name != std::string::npos) {
      names_.emplace_back(status.substr(name), ours.value("status", "").substr(name));
    }
  }

  void compare(const Json& call, const HttpResponse& response) {
    ASSERT_EQ(response.status, call["status"]) << response.body;
    const Json ours = json_of(response);
    learn_names(ours, json_of({.body = call["body"]}));
    const Json pinots = json_of({.body = renamed(call["body"])});
    const std::string path = call["path"];
    if (response.status >= 400) {
      // Up to where Java's libraries, or Pinot's advice, begin to speak.
      const std::string text = pinots["error"];
      const std::size_t end =
          std::min({text.find('\n'), text.find(" (index"), text.find("Unexpected end"),
                    text.find("_OFFLINE_"),
                    text.starts_with("Invalid schema config") ? text.find('{') : text.size()});
      EXPECT_THAT(ours["error"].get<std::string>(), testing::StartsWith(text.substr(0, end)));
    } else if (path.find("rebalance") != std::string::npos) {
      EXPECT_EQ(ours["status"], pinots["status"]);
      EXPECT_EQ(ours["description"], pinots["description"]);
      const Json& summary = ours["rebalanceSummaryResult"];
      const Json& pinots_summary = pinots["rebalanceSummaryResult"];
      for (const char* part :
           {"/serverInfo/numServers", "/serverInfo/numServersGettingNewSegments", "/tagsInfo",
            "/segmentInfo/totalSegmentsToBeMoved", "/segmentInfo/totalSegmentsToBeDeleted",
            "/segmentInfo/replicationFactor", "/segmentInfo/numSegmentsAcrossAllReplicas"}) {
        EXPECT_EQ(summary.at(Json::json_pointer(part)),
                  pinots_summary.at(Json::json_pointer(part)));
      }
    } else if (has_details_of_its_own(call)) {
      EXPECT_TRUE(has_same_shape(ours, pinots)) << ours << "\n" << pinots;
    } else {
      EXPECT_EQ(ours, pinots);
    }
  }

  /// Such as ports, times, and lists that Pinot leaves unordered.
  static bool has_details_of_its_own(const Json& call) {
    static const std::set<std::string> last_words = {
        "instances", "Server_localhost_8098", "Broker_localhost_8099",
        "metadata",  "lineage?type=OFFLINE",  "databases"};
    const std::string path = call["path"];
    return call["method"] == "GET" && last_words.contains(split(path, '/').back());
  }

  TestCluster cluster_{2};
  std::vector<std::pair<std::string, std::string>> names_ = {
      {"Server_localhost_8098", TestCluster::server_id(1)},
      {"Server_localhost_8088", TestCluster::server_id(2)},
      {"Broker_localhost_8099", "Broker_broker_8099"},
      {R"("host":"localhost")", R"("host":"broker")"}};
};

TEST(ControllerRest, GivesTheStatusesTextsAndShapesThatPinotGave) {
  Replay replay;
  for (const char* group : {"cluster", "schemas", "tables", "segments", "rebalance",
                            "logical-tables", "brokers", "databases", "applications"}) {
    replay.run(group);
  }
  EXPECT_GT(replay.compared, 150);
}

}  // namespace
}  // namespace cuvee::fakes
