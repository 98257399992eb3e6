#include "broker/data/value.h"

#include <gmock/gmock.h>

#include <cmath>

#include "broker/base/gzip.h"
#include "broker/base/json.h"
#include "broker/data/json_cell.h"
#include "broker/data/schema.h"
#include "broker/wire/request.h"

namespace cuvee {
namespace {

using testing::HasSubstr;

Decimal exact(std::string_view text) { return *Decimal::parse(text); }

TEST(Values, RealsAreSpelledAsJavaSpellsThem) {
  EXPECT_EQ(format_double(100), "100.0");
  EXPECT_EQ(format_double(-0.0), "-0.0");
  EXPECT_EQ(format_double(9999999.5), "9999999.5");
  EXPECT_EQ(format_double(1e7), "1.0E7");
  EXPECT_EQ(format_double(1.5e100), "1.5E100");
  EXPECT_EQ(format_double(-1e-10), "-1.0E-10");
  EXPECT_EQ(format_double(NAN), "NaN");
  EXPECT_EQ(format_float(0.001F), "0.001");
  EXPECT_EQ(format_float(1.4e-45F), "1.4E-45");
}

TEST(Values, LiteralsAreReadAsAServerReadsThem) {
  EXPECT_EQ(*parse_value(Type::int32, "-7"), Value::int32(-7));
  EXPECT_EQ(parse_value(Type::int32, "1.0").error().message,
            "Cannot convert value: '1.0' to type: INT");
  EXPECT_FALSE(parse_value(Type::int32, "5000000000"));
  EXPECT_FALSE(parse_value(Type::int64, " 1"));
  EXPECT_EQ(*parse_value(Type::float32, "0.1"), Value::float32(0.1F));
  EXPECT_EQ(*parse_value(Type::boolean, "TRUE"), Value::boolean(true));
  EXPECT_EQ(*parse_value(Type::boolean, "yes"), Value::boolean(false));
  EXPECT_EQ(*parse_value(Type::bytes, "00fF"), Value::bytes({'\0', '\xff'}));
  EXPECT_FALSE(parse_value(Type::bytes, "0g"));
}

TEST(Values, TimestampsAreReadInUtcUnlessTheyNameAZone) {
  for (const char* text : {"1704164645000", "2024-01-02 03:04:05", "2024-01-02 03:04:05.0",
                           "2024-01-02T03:04:05Z", "2024-01-02T05:04:05+02:00"}) {
    EXPECT_EQ(*parse_timestamp(text), 1704164645000) << text;
  }
  EXPECT_EQ(*parse_timestamp("2024-01-01"), 1704067200000);
  for (const char* text : {"2023-02-29", "01-02-03", "infinite-future", "", "99999999999-01-01"}) {
    EXPECT_FALSE(parse_timestamp(text)) << text;
  }
  EXPECT_EQ(format_timestamp(-1), "1969-12-31 23:59:59.999");
}

TEST(Values, TheOrderIsJavas) {
  const std::vector<Value> reals = {Value::float64(-INFINITY), Value::float64(-0.0),
                                    Value::float64(0),         Value::float64(INFINITY),
                                    Value::float64(NAN),       Value()};
  const std::vector<Value> strings = {Value::string(""),   Value::string("Z"),
                                      Value::string("a"),  Value::string("é"),
                                      Value::string("🍷"), Value::string("\uFF21")};
  const std::vector<Value> mixed = {Value::float64(-INFINITY), Value::decimal(exact("0.5")),
                                    Value::int32(1), Value::float64(0x1p53),
                                    Value::int64((std::int64_t{1} << 53) + 1)};
  for (const std::vector<Value>& rising : {reals, strings, mixed}) {
    for (std::size_t index = 1; index < rising.size(); ++index) {
      EXPECT_EQ(compare(rising[index - 1], rising[index]), -1) << to_string(rising[index]);
      EXPECT_EQ(compare(rising[index], rising[index - 1]), 1) << to_string(rising[index]);
      EXPECT_EQ(compare(rising[index], rising[index]), 0) << to_string(rising[index]);
    }
  }
}

TEST(Values, BytesThatAreNotUtf8CannotBreakOutOfAJsonString) {
  EXPECT_EQ(to_json_text(Value::string("a\xC3\"\xED\xA0\x80\x1f")),
            "\"a\uFFFD\\\"\uFFFD\uFFFD\uFFFD\\u001F\"");
}

TEST(Decimals, ArithmeticIsExactAndKeepsJavasScales) {
  EXPECT_EQ(exact("0.1").plus(exact("0.20"))->to_string(), "0.30");
  EXPECT_EQ(exact("1e2").minus(exact("100.5"))->to_string(), "-0.5");
  EXPECT_EQ(exact("12345678901234567890.5").times(exact("-2.0"))->to_string(),
            "-24691357802469135781.00");
  EXPECT_EQ(exact("2").divided_by(exact("3"), 3, Rounding::half_up)->to_string(), "0.667");
  EXPECT_EQ(exact("-2.5").rescaled(0, Rounding::half_even)->to_string(), "-2");
  EXPECT_EQ(exact("-2.5").rescaled(0, Rounding::half_up)->to_string(), "-3");
  EXPECT_EQ(exact("-2.1").rescaled(0, Rounding::floor)->to_string(), "-3");
  EXPECT_EQ(exact("-2.9").rescaled(0, Rounding::ceiling)->to_string(), "-2");
  EXPECT_EQ(exact("100").stripped().to_string(), "1E+2");
  EXPECT_EQ(exact("-7.9").to_int64(), -7);
  EXPECT_EQ(exact("-128").encode(), std::string("\0\0\x80", 3));
  EXPECT_EQ(exact("128").encode(), std::string("\0\0\0\x80", 4));
}

TEST(Decimals, WhatIsTooLargeOrUndefinedIsAnError) {
  EXPECT_FALSE(Decimal::parse("1e999999999"));
  EXPECT_FALSE(Decimal::parse("1.2.3"));
  EXPECT_FALSE(Decimal::from_double(NAN));
  EXPECT_FALSE(exact("1").divided_by(exact("0.0"), 2, Rounding::down));
  EXPECT_FALSE(exact("1e4000").times(exact("1e4000")));
}

TEST(Schemas, AFaultNamesItsField) {
  const auto error_of = [](const std::string& field) {
    return schema_from_json(
               *parse_json(R"({"metricFieldSpecs": [{"name": "a", "dataType": "INT"}, )" + field +
                           "]}"))
        .error()
        .message;
  };
  EXPECT_EQ(error_of(R"({"name": "a", "dataType": "LONG"})"), "field 'a' is declared twice");
  EXPECT_THAT(error_of(R"({"name": "b", "dataType": "TEXT"})"), HasSubstr("field 'b': 'TEXT'"));
  EXPECT_THAT(error_of(R"({"name": "b", "dataType": "BOOLEAN"})"), HasSubstr("metric cannot"));
  EXPECT_THAT(error_of(R"({"name": "b", "dataType": "INT", "defaultNullValue": "x"})"),
              HasSubstr("field 'b': Cannot convert"));
  EXPECT_THAT(error_of("7"), HasSubstr("has no name"));
}

TEST(Schemas, AnOldTimeFieldIsReadAsADateTime) {
  const Schema schema = *parse_schema(R"({"timeFieldSpec": {"incomingGranularitySpec":
      {"name": "day", "dataType": "INT", "timeType": "DAYS"}}})");
  const Field day{"day", Type::int32, FieldKind::date_time, {},
                  false, {},          "1:DAYS:EPOCH",       "1:DAYS"};
  EXPECT_TRUE(schema.fields == std::vector{day});
}

TEST(Requests, NestingPastTheBoundIsRefused) {
  InstanceRequest request{.query = {.select = {Expression::identifier("a")}}};
  const auto nest = [&item = request.query.select[0]] {
    std::vector<Expression> operands(1);
    operands[0] = std::move(item);
    item = Expression::call("abs", std::move(operands));
  };
  for (int depth = 1; depth < expression_depth_max; ++depth) {
    nest();
  }
  EXPECT_TRUE(decode_request(encode_request(request)));
  nest();
  EXPECT_THAT(decode_request(encode_request(request)).error().message, HasSubstr("too deeply"));
}

TEST(Requests, AFilterKindStaysApartFromTheFunctionOfItsName) {
  const InstanceRequest request{.query = {.select = {Expression::call(Op::not_equals, {}),
                                                     Expression::call("notequals", {})}}};
  const std::string bytes = encode_request(request);
  EXPECT_THAT(bytes, HasSubstr("NOT_EQUALS"));
  const std::vector<Expression> read = decode_request(bytes)->query.select;
  EXPECT_EQ(read[0].op, Op::not_equals);
  EXPECT_EQ(read[1].op, Op::none);
  EXPECT_EQ(read[1].name, "notequals");
}

TEST(Gzip, JoinedFilesAreReadWholeAndCutOrOversizedOnesAreRefused) {
  const std::string packed = gzip(std::string(100'000, 'a'));
  EXPECT_EQ(*gunzip(gzip("one ") + gzip("two"), 7), "one two");
  EXPECT_EQ(gunzip(packed, 99'999).error().kind, Failure::too_large);
  EXPECT_THAT(gunzip(packed.substr(0, packed.size() - 1), 100'000).error().message,
              HasSubstr("ends early"));
}

}  // namespace
}  // namespace cuvee
