#include "broker/engine/stages.h"

#include <gmock/gmock.h>

namespace cuvee {
namespace {

using Kind = Loss::Kind;
using Tolerance = Loss::Tolerance;
using testing::ElementsAre;

Loss lost(Kind kind, Tolerance tolerance = Tolerance::by_dialect, std::string cluster = "west") {
  return {.kind = kind,
          .cluster = std::move(cluster),
          .table = "t_OFFLINE",
          .server = "Server_a_1",
          .server_label = "a_O",
          .tolerance = tolerance};
}

std::vector<int> codes_for(Dialect dialect, const std::vector<Loss>& losses,
                           const QueryStatus& failure = {}) {
  std::vector<int> codes;
  for (const QueryError& error : exceptions_of(dialect, failure, losses, {}, {})) {
    codes.push_back(to_number(error.code));
  }
  return codes;
}

TEST(Respond, WhetherAnAnswerHasRows) {
  struct Case {
    const char* what;
    std::vector<Loss> losses;
    bool has_input;
    bool single_stage;
    bool multi_stage;
  };
  const Case cases[] = {
      {"nothing is lost", {}, true, true, true},
      {"every segment is pruned", {}, false, true, true},
      {"a remote is gone", {lost(Kind::remote_cluster_unavailable)}, true, true, true},
      {"only a remote had members", {lost(Kind::remote_cluster_unavailable)}, false, true, true},
      {"some segments are offline", {lost(Kind::segments_unavailable)}, true, true, true},
      {"all segments are offline", {lost(Kind::segments_unavailable)}, false, false, false},
      {"the only table is disabled", {lost(Kind::table_disabled)}, false, false, false},
      {"one server is silent", {lost(Kind::server_silent)}, true, true, false},
      {"one server fails", {lost(Kind::server_error)}, true, true, false},
      {"the only server is down", {lost(Kind::server_unreachable)}, false, false, false},
      {"a needed shard is gone",
       {lost(Kind::remote_cluster_unavailable, Tolerance::fatal)},
       true,
       false,
       false},
      {"a needed shard lacks segments",
       {lost(Kind::segments_unavailable, Tolerance::fatal)},
       true,
       false,
       false},
      {"a shard that may be skipped is silent",
       {lost(Kind::server_silent, Tolerance::skipped)},
       true,
       true,
       true},
      {"a table's server is silent beside such a shard",
       {lost(Kind::server_silent, Tolerance::skipped), lost(Kind::server_silent)},
       true,
       true,
       false},
  };
  for (const auto& [what, losses, has_input, single_stage, multi_stage] : cases) {
    EXPECT_EQ(has_rows(Dialect::single_stage, losses, has_input), single_stage) << what;
    EXPECT_EQ(has_rows(Dialect::multi_stage, losses, has_input), multi_stage) << what;
  }
}

TEST(Respond, EveryKindOfLossIsFlaggedInBothDialects) {
  for (int kind = 0; kind <= static_cast<int>(Kind::server_error); ++kind) {
    Loss loss = lost(static_cast<Kind>(kind));
    if (loss.kind == Kind::server_error) {
      loss.errors = {named_error(ErrorCode::query_execution)};
    }
    EXPECT_EQ(codes_for(Dialect::single_stage, {loss}).size(), 1U) << kind;
    EXPECT_EQ(codes_for(Dialect::multi_stage, {loss}).size(), 1U) << kind;
  }
}

TEST(Respond, ExceptionsComeInPinotsOrderAndEachClusterOnce) {
  const std::vector losses = {lost(Kind::remote_cluster_unavailable),
                              lost(Kind::segments_unavailable),
                              lost(Kind::local_cluster_unavailable, {}, "east"),
                              lost(Kind::remote_cluster_unavailable), lost(Kind::server_silent)};
  EXPECT_THAT(codes_for(Dialect::single_stage, losses), ElementsAre(427, 305, 510, 510));
  EXPECT_THAT(codes_for(Dialect::multi_stage, losses), ElementsAre(250, 235, 510, 510));
  EXPECT_THAT(codes_for(Dialect::single_stage, losses, named_error(ErrorCode::broker_timeout)),
              ElementsAre(400, 427, 305, 510, 510));
  EXPECT_THAT(exceptions_of(Dialect::single_stage, {}, losses, {}, {}).back().message,
              testing::HasSubstr("'west'"));
}

}  // namespace
}  // namespace cuvee
