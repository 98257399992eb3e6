#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "broker/base/random.h"
#include "broker/bind/resolver.h"
#include "broker/compute/aggregates/aggregate_library.h"
#include "broker/compute/grouping.h"
#include "broker/sql/productions.h"

namespace cuvee {
namespace {

using ::testing::HasSubstr;

/// The value of a constant expression, or its error.
std::string outcome_of(std::string_view sql) {
  const Schema no_columns;
  TokenStream tokens(*tokenize(sql), TimeOfDay(std::chrono::hours(48)));
  const QueryResult<Expression> value =
      Resolver("", no_columns, {}).resolve(*parse_expression(tokens));
  return value ? to_string(value->value) : value.error().message;
}

TEST(Functions, WhatTheyCannotDoIsRefusedByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"groovy('a', 'b')", "Unsupported function: groovy"},
      {"text_match('a', 'b')", "Unsupported function: textmatch"},
      {"regexp_like('a', '(?=a)')", "Unsupported pattern: invalid perl operator: (?="},
      {"regexp_like('a', '[a-z&&[^b]]')", "Unsupported pattern: a class within a class"},
      {"toDateTime(0, 'qqq')", "the letter 'q' of date pattern 'qqq' is not supported"},
      {"hour(0, 'localtime')", "unknown time zone 'localtime'"},
      {"jsonExtractScalar('{}', '$..a', 'INT')", "the JSON path '$..a' is not supported"},
      {"json_match('{}', 'NOT \"$.a\" = 1')", "not supported at 'NOT"},
      {"repeat('ab', 2000000000)", "passes the limit of 4194304 bytes"},
      {"now(1)", "Function now does not take 1 argument"},
      {"ago('1h')", "'1h' is not a duration"}};
  for (const auto& [sql, message] : cases) {
    EXPECT_THAT(outcome_of(sql), HasSubstr(message)) << sql;
  }
}

TEST(Functions, TheClockIsTheOneThatTheParserWasGiven) {
  EXPECT_EQ(outcome_of("now()"), "172800000");
  EXPECT_EQ(outcome_of("ago('P1DT0.5S')"), "86399500");
  EXPECT_EQ(outcome_of("ago('-PT1M')"), "172860000");
}

/// Each as a literal, and as a column that also has a null.
class OddOperands : public ::testing::Test {
 protected:
  OddOperands() {
    std::vector<Value> values = {Value(),
                                 Value::int32(0),
                                 Value::int32(-1),
                                 Value::int32(5),
                                 Value::int32(INT32_MIN),
                                 Value::int64(INT64_MIN),
                                 Value::int64(INT64_MAX),
                                 Value::float64(NAN),
                                 Value::float64(-HUGE_VAL),
                                 Value::float64(1e308),
                                 Value::float32(0.5),
                                 Value::decimal(Decimal(7)),
                                 Value::boolean(true),
                                 Value::timestamp(-1),
                                 Value::bytes("\xff"),
                                 Value::text(Type::json, "[1,{\"a\":null}]"),
                                 Value::array(Type::int32_array, {}),
                                 Value::array(Type::string_array, {Value::string("a")})};
    for (const char* text :
         {"", "🍷", "day", "DAYS", "INT", "$[*]", "1:DAYS", "1:DAYS:EPOCH", "yyyy", "\"$[*]\"=1"}) {
      values.push_back(Value::string(text));
    }
    for (const Value& value : values) {
      Column column = Column::repeat(value, 1);
      column.append_null();
      rows.add(fmt::format("c{}", rows.names.size()), std::move(column));
      operands_.push_back(Expression::literal(value));
      operands_.push_back(Expression::identifier(rows.names.back()));
    }
  }

  Expression draw_call(std::string_view name, std::size_t least, std::size_t most) {
    Expression call = Expression::call(canonical_function_name(name), {});
    for (std::size_t left = least + random_.below(std::min(most - least, std::size_t{4}) + 1);
         left > 0; --left) {
      call.operands.push_back(operands_[random_.below(operands_.size())]);
    }
    return call;
  }

  static constexpr int draws = 150;
  static constexpr Semantics semantics{.null_handling = true};
  Batch rows;

 private:
  Random random_{1};
  std::vector<Expression> operands_;
};

TEST_F(OddOperands, AFunctionGivesAColumnOfItsTypeOrAnError) {
  const Layout layout = Layout::of(rows);
  for (const FunctionFamily& family : function_families()) {
    for (const Function& function : family.functions) {
      for (int draw = 0; draw < draws; ++draw) {
        const Expression call =
            draw_call(function.name, function.operands_min, function.operands_max);
        const auto evaluator = Evaluator::compile(call, layout, semantics);
        if (const auto column = evaluator ? evaluator->evaluate(rows) : evaluator.error()) {
          ASSERT_EQ(column->type(), evaluator->type()) << to_string(call);
          ASSERT_EQ(column->size(), 2) << to_string(call);
          ASSERT_EQ(column->value(0).type(), evaluator->type()) << to_string(call);
        }
      }
    }
  }
}

TEST_F(OddOperands, AnAggregateGivesTheSameThroughItsWireFormAndRefusesACutOne) {
  const Layout layout = Layout::of(rows);
  const StopFlag stop = false;
  for (const AggregateFunction& function : aggregate_functions()) {
    for (int draw = 0; draw < 2 * draws; ++draw) {
      const Expression call =
          draw_call(function.name, function.operands_min, function.operands_max);
      const auto grouping = Grouping::compile({}, {&call, 1}, layout, semantics);
      if (!grouping) {
        continue;
      }
      GroupTable direct(*grouping);
      GroupTable merged(*grouping);
      if (!direct.update(rows, stop)) {
        continue;
      }
      Batch states = direct.states();
      ASSERT_TRUE(merged.merge(states, stop)) << to_string(call);
      ASSERT_EQ(to_string(merged.finals().row(0)[0]), to_string(direct.finals().row(0)[0]))
          << to_string(call);
      if (const Value state = states.row(0)[0]; state.type() == Type::object && !state.is_null()) {
        states.columns[0] =
            Column::repeat(Value::text(Type::object, state.as_text().substr(0, 5)), 1);
        ASSERT_FALSE(merged.merge(states, stop)) << to_string(call);
      }
    }
  }
}

}  // namespace
}  // namespace cuvee
