#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/wire/request.h"
#include "sim/check/record/users.h"
#include "story.h"

namespace cuvee::sim {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const std::string as_admin = check::User{"admin", "a"}.authorization();
const std::string as_clerk = check::User{"clerk", "c"}.authorization();
const std::string as_guest = check::User{"guest", "g"}.authorization();

/// The broker restarts under rules that its cluster's config holds. The clerk is granted `sales`
/// and the offline half of `e`, and the guest everything but `e` and system.clusters.
class AccessInvariant : public testing::Test, public Story {
 protected:
  AccessInvariant() {
    const std::string users(check::principals_key);
    write("east", "CONFIGS/CLUSTER/east",
          {.id = "east",
           .simple_fields = {{std::string(check::access_class_key),
                              "org.apache.pinot.broker.broker.BasicAuthAccessControlFactory"},
                             {users, "admin,clerk,guest"},
                             {users + ".admin.password", "a"},
                             {users + ".clerk.password", "c"},
                             {users + ".clerk.tables", "sales, e_OFFLINE"},
                             {users + ".guest.password", "g"},
                             {users + ".guest.excludeTables", "default.E,system.clusters"}}});
    wait(5s);
    checker.on_mark(broker, {EventKind::node_start});
    checker.on_mark(broker, {EventKind::broker_ready});
    wait(1s);
  }

  std::string sum_of(const std::string& table, const std::string& authorization) {
    return tell({.question = {.sql = "SELECT SUM(n) FROM " + table, .authorization = authorization},
                 .asked = {{"east/e_OFFLINE", {"e_0", "e_1"}}},
                 .rows = {{7}}});
  }

  void begin(const std::string& sql, const std::string& authorization) {
    checker.on_query("tag", {.sql = sql, .authorization = authorization, .node = broker});
    checker.on_mark(broker, {.kind = EventKind::query_begin, .query_id = 900, .tag = "tag"});
  }

  std::string end_with(int status, const std::string& body) {
    checker.on_mark(broker, {.kind = EventKind::query_end, .query_id = 900});
    checker.on_answer("tag", status, body);
    return access_verdict();
  }

  std::string end_with(ErrorCode code, const std::string& message) {
    return end_with(200,
                    to_json_text(BrokerResponse{.errors = {{code, message}}, .request_id = "900"}));
  }

  /// Begins a query of the admin's on `e`, with the client id "job", and leaves it at a server.
  void begin_job() {
    begin(job_sql, as_admin);
    const InstanceRequest request{.query = {.table = "e_OFFLINE",
                                            .select = {Expression::identifier("n")},
                                            .options = {{"cuveeQueryId", "900"}}}};
    checker.on_request_bytes(1, broker, "east/server1", story_frame(encode_request(request)));
    wait(10ms);
  }

  std::string call(const std::string& method, const std::string& target,
                   const std::string& authorization, int status, const std::string& body = "{}") {
    checker.on_call_answered(checker.on_call({broker, method, target, "", authorization}), status,
                             body);
    return verdict();
  }

  /// Other invariants may object to a made-up error too.
  std::string access_verdict() {
    const std::string all = verdict();
    const std::size_t begin = std::min(all.find("access: "), all.size());
    return all.substr(begin, all.find('\n', begin) - begin);
  }

  const std::string broker = "east/broker1";
  const std::string job_sql = "SET clientQueryId='job'; SELECT n FROM e_OFFLINE";
  const std::string job_listed = R"({"900": ")" + job_sql + "\"}";
};

TEST_F(AccessInvariant, AnExclusionHoldsForEverySpelling) {
  EXPECT_EQ(sum_of("e", as_admin), "");
  for (const char* table : {"e", "E", "e_OFFLINE", "default.e"}) {
    EXPECT_EQ(sum_of(table, as_guest),
              "access: it asks servers, but guest may not read all of its tables");
  }
}

TEST_F(AccessInvariant, AGrantOfOneHalfHoldsOnlyWhereThatHalfIsNamed) {
  EXPECT_EQ(sum_of("e_OFFLINE", as_clerk), "");
  EXPECT_THAT(sum_of("e", as_clerk), StartsWith("access: it asks servers"));
}

TEST_F(AccessInvariant, AQueryWithoutValidCredentialsMustNotBegin) {
  for (const std::string& header : {std::string(), check::User{"admin", "aa"}.authorization()}) {
    EXPECT_EQ(sum_of("e", header), "access: the broker began it without valid credentials");
  }
}

TEST_F(AccessInvariant, ARefusalNeedsATableThatIsNotGranted) {
  begin("SELECT n FROM e", as_clerk);
  EXPECT_EQ(end_with(403, "Permission denied for table 'e'"), "");
  begin("SELECT n FROM SALES", as_clerk);
  EXPECT_EQ(end_with(403, "{}"), "access: it gets HTTP 403, although clerk may read its tables");
  begin("SELECT * FROM system.segments", as_clerk);
  EXPECT_THAT(end_with(403, "{}"), StartsWith("access: it gets HTTP 403"));
  begin("SELECT * FROM system.clusters", as_guest);
  EXPECT_EQ(end_with(403, "{}"), "");
}

TEST_F(AccessInvariant, AUserMustNotGet401) {
  checker.on_query("tag", {.sql = "SELECT 1", .authorization = as_guest, .node = broker});
  checker.on_answer("tag", 401, "{}");
  EXPECT_EQ(verdict(), "access: it gets HTTP 401, although guest is let in");
}

TEST_F(AccessInvariant, AnErrorMustNotTellWhetherAForbiddenTableExists) {
  begin("SELECT n FROM absent", as_clerk);
  EXPECT_EQ(end_with(ErrorCode::table_does_not_exist, "not found"),
            "access: its error 190 tells of a table that clerk may not read");
}

TEST_F(AccessInvariant, AnErrorMayNameTheMembersOfItsLogicalTableAndNoOtherSecret) {
  begin("SELECT n FROM sales", as_guest);
  EXPECT_EQ(end_with(ErrorCode::table_is_disabled, "e_OFFLINE is disabled"), "");
  begin("SELECT n FROM f", as_guest);
  EXPECT_EQ(end_with(ErrorCode::table_does_not_exist, "Did you mean 'e'?"),
            "access: it names e, which guest may not read");
}

TEST_F(AccessInvariant, EveryEndpointButHealthNeedsAPassword) {
  EXPECT_EQ(call("GET", "/health", "", 200, "OK"), "");
  EXPECT_EQ(call("GET", "/uptime", "", 401), "");
  EXPECT_THAT(call("GET", "/health", "", 401), StartsWith("access: it is refused"));
  EXPECT_THAT(call("GET", "/queries", "", 200), HasSubstr("without valid credentials"));
}

TEST_F(AccessInvariant, RoutesAreShownAsTheirTableIs) {
  EXPECT_EQ(call("GET", "/debug/routingTable/e", as_guest, 403), "");
  EXPECT_THAT(call("GET", "/debug/timeBoundary/e", as_guest, 404),
              StartsWith("access: it gets HTTP 404, although guest may not read e"));
  EXPECT_THAT(
      call("GET", "/debug/routingTable/sql?query=SELECT%20*%20FROM%20e_OFFLINE", as_clerk, 403),
      StartsWith("access: it gets HTTP 403, although clerk may read e_OFFLINE"));
}

TEST_F(AccessInvariant, AListingHasJustTheQueriesThatItsCallerMaySee) {
  begin_job();
  EXPECT_EQ(call("GET", "/queries", as_clerk, 200, job_listed), "");
  EXPECT_EQ(call("GET", "/queries", as_guest, 200), "");
  EXPECT_THAT(call("GET", "/queries", as_clerk, 200), StartsWith("access: it leaves out"));
  EXPECT_THAT(call("GET", "/queries", as_guest, 200, job_listed), StartsWith("access: it lists"));
}

TEST_F(AccessInvariant, ACancelStopsJustTheQueriesThatItsSenderMaySee) {
  begin_job();
  EXPECT_EQ(call("DELETE", "/queryClient/job", as_guest, 404), "");
  EXPECT_EQ(end_with(ErrorCode::query_cancellation, "Cancelled by request"),
            "access: it was stopped by a caller who may not see it");
  begin_job();
  EXPECT_THAT(call("DELETE", "/queryClient/job", as_clerk, 404),
              StartsWith("cancellation: it still runs"));
}

TEST_F(AccessInvariant, CredentialsStayInTheCluster) {
  const std::string request = "DELETE /queryClient/job HTTP/1.1\r\nAuthorization: " + as_admin;
  checker.on_call_bytes(broker, "east/broker2", request);
  EXPECT_EQ(verdict(), "");
  checker.on_call_bytes(broker, "west/broker1", request);
  EXPECT_THAT(verdict(), HasSubstr("credentials to west/broker1, which it does not trust"));
}

TEST_F(AccessInvariant, SystemSegmentsHasTheTablesThatItsCallerMayRead) {
  const auto count_as = [this](const std::string& authorization, std::int64_t count) {
    return tell({.question = {.sql = "SELECT COUNT(*) FROM cluster(both, system.segments)",
                              .model = R"sql(SELECT COUNT(*) FROM "cluster(both, segments)")sql",
                              .authorization = authorization},
                 .rows = {{count}}});
  };
  EXPECT_EQ(count_as(as_admin, 3) + count_as(as_clerk, 2) + count_as(as_guest, 1), "");
  EXPECT_EQ(count_as(as_guest, 3), "access: its rows are not those that its caller may see");
  EXPECT_EQ(count_as(as_clerk, 0), "access: its rows are not those that its caller may see");
  EXPECT_THAT(count_as(as_admin, 2), StartsWith("complete-or-flagged: its rows do not follow"));
}

TEST_F(AccessInvariant, RecoveryAsksAsAUserWhoMayRead) {
  const std::vector<RecoveryQuery> queries = checker.begin_recovery();
  ASSERT_EQ(queries.size(), 2U);
  for (const RecoveryQuery& query : queries) {
    EXPECT_EQ(query.question.authorization, as_admin);
  }
}

}  // namespace
}  // namespace cuvee::sim
