#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "broker/base/json.h"
#include "broker/base/text.h"
#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/aggregates/hyper_log_log.h"
#include "broker/compute/aggregates/quantile_digest.h"
#include "broker/compute/aggregates/t_digest.h"
#include "broker/compute/grouping.h"
#include "broker/wire/object_state.h"
#include "sim/federation/loading.h"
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
  EXPECT_GT(outcome.steps_run, 2000);
}

/// The names before a bracket in those steps' queries, and in Pinot's names for their columns,
/// which is where the operators show.
std::set<std::string> functions_in_recorded_answers() {
  const std::string text = canonical_function_name(read_sample("functions/answers.yaml"));
  std::set<std::string> names;
  std::string word;
  for (const char character : text) {
    if (character == '(') {
      names.insert(word);
    }
    word = std::isalnum(static_cast<unsigned char>(character)) != 0 ? word + character : "";
  }
  return names;
}

TEST(RealPinot, NoFunctionOfTheLibraryIsLeftOutOfItsAnswers) {
  std::vector<std::string> names;
  for (const AggregateFunction& function : aggregate_functions()) {
    names.emplace_back(function.name);
  }
  for (const FunctionFamily& family : function_families()) {
    for (const Function& function : family.functions) {
      names.emplace_back(function.name);
      std::ranges::copy(split(function.aliases, ' '), std::back_inserter(names));
    }
  }
  const std::set<std::string> recorded = functions_in_recorded_answers();
  std::erase_if(names, [&](const std::string& name) {
    return name.empty() || recorded.contains(canonical_function_name(name));
  });
  // Pinot crashes on caseWhen, which the parser reads as CASE.
  EXPECT_THAT(names, ::testing::ElementsAre("caseWhen"))
      << "Add calls to tests/conformance/pinot/functions.txt, and record their answers";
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
  HyperLogLog larger(12);
  EXPECT_TRUE(read.merge(larger.encode()));
  larger.add(Value::int32(1));
  EXPECT_FALSE(larger.merge(bytes_of("hll_of_strings")));
  HyperLogLog empty(12);
  ASSERT_TRUE(empty.merge(bytes_of("hll_of_strings")));
  EXPECT_EQ(empty.encode(), bytes_of("hll_of_strings"));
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

TEST_F(CapturedSketches, OurQuantileDigestReadsPinotsAndEstimatesAlike) {
  QuantileDigest read;
  ASSERT_TRUE(read.merge(bytes_of("quantile_digest_below_200")));
  EXPECT_EQ(read.quantile(0.9), captured["quantile_digest_below_200_90"]);

  QuantileDigest all;
  QuantileDigest few;
  for (int row = 0; row < rows; ++row) {
    all.add(sketched_integer(row));
    if (sketched_integer(row) < 200) {
      few.add(sketched_integer(row));
    }
  }
  EXPECT_EQ(few.encode(), read.encode());
  EXPECT_EQ(few.encode().size(), bytes_of("quantile_digest_below_200").size());
  EXPECT_NEAR(all.quantile(0.9), captured["quantile_digest_90"].get<double>(), 100);
  EXPECT_FALSE(all.merge(bytes_of("quantile_digest_below_200").substr(0, 100)));
}

TEST(QuantileDigest, StaysSmallAndWithinFivePercentOfTheRankAcrossMerges) {
  constexpr std::int64_t count = 100'000;
  QuantileDigest merged;
  for (std::int64_t part = 0; part < 5; ++part) {
    QuantileDigest digest;
    for (std::int64_t value = part; value < count; value += 5) {
      digest.add(value * 7919 % count - count / 2);
    }
    EXPECT_LT(digest.encode().size(), 300'000);
    ASSERT_TRUE(merged.merge(digest.encode()));
  }
  for (const double share : {0.0, 0.1, 0.5, 0.99, 1.0}) {
    EXPECT_NEAR(merged.quantile(share), (share - 0.5) * count, 0.05 * count) << share;
  }
}

}  // namespace
}  // namespace cuvee
