#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/helix/instance.h"
#include "broker/helix/table_config.h"
#include "broker/wire/request.h"
#include "story.h"

namespace cuvee::sim {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class QuotaInvariant : public testing::Test, public Story {
 protected:
  QuotaInvariant() {
    write("east", "PROPERTYSTORE/CONFIGS/DATABASE/default",
          DatabaseConfig{"default", {2, ""}}.to_record());
  }

  std::string ask() {
    return tell({.asked = {{"east/e_OFFLINE", {"e_0", "e_1"}}, {"west/w_OFFLINE", {"w_0"}}},
                 .rows = {{15}}});
  }
};

TEST_F(QuotaInvariant, ABurstPastTheShareBreaksIt) {
  wait(1s);
  EXPECT_EQ(ask() + ask(), "");
  wait(500ms);
  EXPECT_EQ(ask(), "");
  EXPECT_THAT(ask(), StartsWith("quota: east/broker1 admitted 4 queries on default in 515ms"));
}

TEST_F(QuotaInvariant, TheShareIsTheQuotaOverTheLiveBrokers) {
  for (const std::string id : {"Broker_1", "Broker_2"}) {
    write("east", "LIVEINSTANCES/" + id, LiveInstance{id, "1", "here"}.to_record());
  }
  wait(1s);
  EXPECT_EQ(ask(), "");
  EXPECT_THAT(ask(), HasSubstr("its share is 1 a second"));
}

TEST_F(QuotaInvariant, ItHoldsOnlyOnceTheBrokerCanHaveSeenTheQuota) {
  checker.on_faults({{FaultEffect::Kind::outage, {"east/zk1"}}});
  wait(10s);
  EXPECT_EQ(ask() + ask() + ask(), "");
  checker.on_faults({});
  wait(16s);
  EXPECT_THAT(ask() + ask() + ask(), StartsWith("quota"));
}

TEST_F(QuotaInvariant, RecoveryLiftsIt) {
  const std::vector<ZnodeWrite> lifts = checker.quota_lifts();
  ASSERT_EQ(lifts.size(), 1U);
  EXPECT_EQ(decode_as<DatabaseConfig>(lifts[0].data)->quota, Quota{});
}

/// One query, with the client id "job", whose request is at work on east/server1.
class CancellationInvariant : public testing::Test {
 protected:
  CancellationInvariant() {
    checker_.on_query("tag", {.sql = "SET clientQueryId='job'; SELECT n FROM a JOIN b"});
    checker_.on_mark("east/broker1", {.kind = EventKind::query_begin, .query_id = 1, .tag = "tag"});
    InstanceRequest request{.request_id = 7,
                            .query = {.table = "a_OFFLINE",
                                      .select = {Expression::identifier("n")},
                                      .options = {{"cuveeQueryId", "1"}, {"timeoutMs", "10000"}}}};
    request.broker_id = "Broker";
    checker_.on_request_bytes(1, "east/broker1", "east/server1",
                              story_frame(encode_request(request)));
    checker_.on_mark("east/server1", {.kind = EventKind::server_request, .request_id = "Broker_7"});
    now_ += 100ms;
  }

  std::size_t cancel(const std::string& id, const std::string& database = {}) {
    return checker_.on_call({"east/controller", "DELETE", "/queryClient/" + id, database});
  }

  void end_cancelled() {
    checker_.on_mark("east/broker1", {.kind = EventKind::query_end, .query_id = 1});
    BrokerResponse response{.request_id = "1"};
    response.errors.push_back({ErrorCode::query_cancellation, "Cancelled by request"});
    checker_.on_answer("tag", 200, to_json_text(response));
  }

  void stop_server_after(Duration time) {
    now_ += time;
    checker_.on_mark("east/server1", {.kind = EventKind::server_reply, .request_id = "Broker_7"});
  }

  [[nodiscard]] std::string verdict() const {
    const std::vector<Violation>& found = checker_.violations();
    return found.empty() ? "" : name_of(found[0].invariant) + ": " + found[0].summary;
  }

  Instant now_;
  Checker checker_{{{"east"}, {{"east/broker1", {.cluster = "east"}}}, {"east"}},
                   [this] { return now_; }};
};

TEST_F(CancellationInvariant, APromptStopKeepsIt) {
  const std::size_t call = cancel("job");
  end_cancelled();
  stop_server_after(900ms);
  checker_.on_call_answered(call, 200, "Cancelled client query: job");
  EXPECT_EQ(verdict(), "");
}

TEST_F(CancellationInvariant, AServerThatWorksOnBreaksIt) {
  cancel("job");
  end_cancelled();
  stop_server_after(1100ms);
  EXPECT_THAT(verdict(), StartsWith("cancellation: east/server1 worked on it for 1.1s"));
}

TEST_F(CancellationInvariant, TimeOutOfReachDoesNotCount) {
  checker_.on_faults({{FaultEffect::Kind::outage, {"east/server1"}}});
  cancel("job");
  end_cancelled();
  now_ += 5s;
  checker_.on_faults({});
  stop_server_after(900ms);
  EXPECT_EQ(verdict(), "");
}

TEST_F(CancellationInvariant, StoppingAnotherIdOrDatabaseBreaksIt) {
  cancel("jobs");
  cancel("job", "shop");
  end_cancelled();
  EXPECT_EQ(verdict(), "cancellation: it was stopped, but no cancel named it and its database");
}

TEST_F(CancellationInvariant, AQueryThatOutlivesItsCancelBreaksIt) {
  checker_.on_call_answered(cancel("job"), 404, "Client query: job not found on any broker");
  EXPECT_THAT(verdict(), StartsWith("cancellation: it still runs"));
}

}  // namespace
}  // namespace cuvee::sim
