#include <gmock/gmock.h>

#include "broker/compute/grouping.h"
#include "broker/compute/hyper_log_log.h"
#include "broker/compute/t_digest.h"
#include "broker/protocol/json.h"
#include "broker/protocol/object_state.h"
#include "sim/format/reader.h"
#include "sim/report/terminal.h"
#include "tests/support/samples.h"

namespace cuvee {
namespace {

TEST(RealPinot, EachFunctionGivesItsNamesTypesAndRows) {
  const std::string file = "tests/samples/functions/answers.yaml";
  const auto scenario = sim::read_scenario_file(file);
  ASSERT_TRUE(scenario) << sim::show_mistake(scenario.error(), {});
  const sim::Outcome outcome = sim::run_scenario(*scenario);
  EXPECT_TRUE(outcome.passed()) << sim::show_failure(file, outcome, {});
  EXPECT_GT(outcome.steps_run, 600);
}

TEST(RealPinot, ItsEmptyStatesGiveNullWithNullHandling) {
  const auto number = Expression::literal(Value::int32(50));
  const std::vector calls = {Expression::call("percentile", {number, number}),
                             Expression::call("mode", {number})};
  const auto grouping = Grouping::compile({}, calls, {}, {.null_handling = true});
  Batch states;
  for (const ObjectKind kind : {ObjectKind::double_list, ObjectKind::int_counts}) {
    ByteWriter state = begin_object(kind);
    state.count(0);
    states.add({}, Column::repeat(Value::text(Type::object, state.take()), 1));
  }
  GroupTable table(*grouping);
  const StopFlag stop = false;
  ASSERT_TRUE(table.merge(states, stop));
  EXPECT_EQ(table.finals().row(0), std::vector(2, Value::null(Type::float64)));
}

/// Real Pinot made these from 3,000 rows, with the values of sketched_integer() and
/// sketched_text().
class CapturedSketches : public ::testing::Test {
 protected:
  static constexpr int rows = 3000;
  static std::int32_t sketched_integer(int row) { return row * row % 10007; }
  static Value sketched_text(int row) { return Value::string("é" + std::to_string(row)); }

  [[nodiscard]] std::string bytes_of(const char* key) const {
    return parse_value(Type::bytes, captured[key].get<std::string>())->as_text();
  }

  const Json captured = *parse_json(read_sample("functions/sketches.json"));
};

TEST_F(CapturedSketches, OurHyperLogLogHasTheSameBytesAndEstimate) {
  HyperLogLog integers(HyperLogLog::default_log2m);
  HyperLogLog strings(HyperLogLog::default_log2m);
  for (int row = 0; row < rows; ++row) {
    integers.add(Value::int32(sketched_integer(row)));
    strings.add(sketched_text(row));
  }
  EXPECT_EQ(integers.encode(), bytes_of("hll_of_integers"));
  EXPECT_EQ(strings.encode(), bytes_of("hll_of_strings"));
  EXPECT_EQ(integers.estimate(), captured["hll_of_integers_estimate"]);

  HyperLogLog read(HyperLogLog::default_log2m);
  ASSERT_TRUE(read.merge(bytes_of("hll_of_strings")));
  EXPECT_EQ(read.estimate(), captured["hll_of_strings_estimate"]);
  EXPECT_FALSE(HyperLogLog(12).merge(bytes_of("hll_of_strings")));
}

TEST_F(CapturedSketches, OurDigestReadsAndWritesPinotsAndEstimatesAlike) {
  const auto due = captured["t_digest_90"].get<double>();
  TDigest read(100);
  ASSERT_TRUE(read.merge(bytes_of("t_digest")));
  EXPECT_NEAR(read.quantile(0.9), due, 1e-6);
  EXPECT_EQ(read.encode(), bytes_of("t_digest"));

  TDigest own(100);
  for (int row = 0; row < rows; ++row) {
    ASSERT_TRUE(own.add(sketched_integer(row)));
  }
  EXPECT_NEAR(own.quantile(0.9), due, due / 500);
  EXPECT_FALSE(own.merge(bytes_of("t_digest").substr(0, 100)));
}

}  // namespace
}  // namespace cuvee
