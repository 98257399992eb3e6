#include <gmock/gmock.h>

#include "sim/check/model/comparison.h"

namespace cuvee::sim::check {
namespace {

using testing::HasSubstr;

/// "" if the model allows the answer, and otherwise how they differ, or SQLite's error.
std::string difference_from(const std::string& model, const std::vector<Value>& answer) {
  Column column(answer[0].type());
  for (const Value& value : answer) {
    column.append(value);
  }
  Reference reference;
  const auto lines = compare_with_model(reference, {}, model, {{"answer"}, {column}});
  return !lines ? lines.error().message : (lines->empty() ? "" : lines->front());
}

const std::string one_to_twenty =
    "WITH RECURSIVE t(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM t WHERE n < 20) ";

TEST(Model, TextSortsByUtf16CodeUnits) {
  const std::string model = "SELECT column1 FROM (VALUES ('ｗ'), ('🍇')) ORDER BY 1";
  EXPECT_EQ(difference_from(model, {Value::string("🍇"), Value::string("ｗ")}), "");
  EXPECT_NE(difference_from(model, {Value::string("ｗ"), Value::string("🍇")}), "");
}

TEST(Model, OnlyAFloatColumnIsComparedAsFloats) {
  EXPECT_EQ(difference_from("SELECT 123456799.1", {Value::float32(123456800)}), "");
  EXPECT_NE(difference_from("SELECT 123456799.1", {Value::float32(123456792)}), "");
  EXPECT_NE(difference_from("SELECT 123456799.1", {Value::float64(123456800)}), "");
}

TEST(Model, DecimalArithmeticIsExact) {
  EXPECT_EQ(difference_from("SELECT as_decimal(0.1 + 0.2) = as_double('0.3')", {Value::int32(1)}),
            "");
}

TEST(Model, AnEstimateMayBeAnywhereWithinItsErrorOfTheRank) {
  const std::string model = one_to_twenty + "SELECT near_percentile(collect(n), 50, 5) FROM t";
  for (const double estimate : {9.0, 10.5, 12.0}) {
    EXPECT_EQ(difference_from(model, {Value::float64(estimate)}), "");
  }
  for (const double estimate : {8.9, 12.1}) {
    EXPECT_THAT(difference_from(model, {Value::float64(estimate)}), HasSubstr("does not allow"));
  }
}

TEST(Model, RowsShareOverlappingRangesOutAmongThem) {
  const std::string model = "SELECT any_between(1, 9) UNION ALL SELECT any_between(1, 2)";
  EXPECT_EQ(difference_from(model, {Value::int32(2), Value::int32(8)}), "");
  EXPECT_NE(difference_from(model, {Value::int32(3), Value::int32(8)}), "");
}

TEST(Model, ItCallsTheLibraryByRowAndOverAllRows) {
  EXPECT_EQ(
      difference_from("SELECT in_broker('lpad(STRING, literal INT, literal STRING)', 'é', 3, '-')",
                      {Value::string("--é")}),
      "");
  const std::string mode = "SELECT on_server('mode(LONG)', collect(n / 7)) FROM t";
  EXPECT_EQ(difference_from(one_to_twenty + mode, {Value::float64(1)}), "");
  EXPECT_EQ(difference_from(one_to_twenty + mode + " WHERE n < 0", {Value::float64(-HUGE_VAL)}),
            "");
}

TEST(Model, AMistakenCallOfTheLibraryIsRefused) {
  const std::pair<std::string, std::string> cases[] = {
      {"in_broker()", "must begin with a signature"},
      {"in_broker('upper(STRING)')", "is given 0 operands"},
      {"in_broker('upper(TEXT)', 'a')", "'TEXT' in upper(TEXT) is no type"},
      {"in_broker('upper(STRING)', 1)", "an operand is no STRING"},
      {"in_broker('groovy(STRING)', 'a')", "Unsupported function: groovy"},
      {"in_broker('abs(LONG)', collect(n))", "only an aggregate takes"},
      {"in_broker('covarPop(LONG, LONG)', collect(n), 1)", "differ in their number of rows"}};
  for (const auto& [call, message] : cases) {
    EXPECT_THAT(difference_from(one_to_twenty + "SELECT " + call + " FROM t", {Value::int32(0)}),
                HasSubstr(message));
  }
}

}  // namespace
}  // namespace cuvee::sim::check
