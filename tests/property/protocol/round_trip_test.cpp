#include <bit>
#include <charconv>
#include <cmath>

#include "broker/base/random.h"
#include "broker/base/utf8.h"
#include "broker/data/json_cell.h"
#include "broker/wire/bitmap.h"
#include "broker/wire/broker_response.h"
#include "broker/wire/data_table.h"
#include "broker/wire/object_state.h"
#include "broker/wire/request.h"
#include "fakes/rows/row_cell.h"
#include "fakes/rows/row_file.h"
#include "fakes/rows/segment.h"
#include "tests/support/property.h"
#include "tests/support/samples.h"

namespace cuvee {
namespace {

/// Arbitrary values of Pinot's formats, all from one seed.
class FormatDice {
 public:
  explicit FormatDice(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_.below(bound); }

  std::string text() {
    constexpr char32_t letters[] = {'a', 'Z', ' ', '"', '\\', '\n', ',', 0, 0xE9, 0xFF21, 0x1F377};
    std::string text;
    for (std::size_t left = below(6); left > 0; --left) {
      append_code_point(text, letters[below(std::size(letters))]);
    }
    return text;
  }

  /// Any that a column of a table may have.
  Type type() {
    const auto scalar = static_cast<Type>(below(static_cast<std::size_t>(Type::bytes) + 1));
    return scalar != Type::bytes && below(3) == 0 ? array_type(scalar).value_or(scalar) : scalar;
  }

  Value value(Type type) {
    if (is_array(type)) {
      std::vector<Value> elements(below(4));
      for (Value& element : elements) {
        element = value(element_type(type));
      }
      return Value::array(type, std::move(elements));
    }
    const std::uint64_t bits = random_.next();
    const std::int64_t number = static_cast<std::int64_t>(bits) >> below(64);
    const double odd[] = {0, -0.0, NAN, INFINITY, -INFINITY, static_cast<double>(number) / 8};
    const bool is_odd = below(2) == 0;
    switch (type) {
      case Type::int32:
        return Value::int32(static_cast<std::int32_t>(number));
      case Type::boolean:
        return Value::boolean(is_odd);
      case Type::int64:
      case Type::timestamp:
        return Value::integer(type, number);
      case Type::float32:
        return Value::float32(is_odd ? static_cast<float>(odd[below(6)])
                                     : std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
      case Type::float64:
        return Value::float64(is_odd ? odd[below(6)] : std::bit_cast<double>(bits));
      case Type::decimal:
        return Value::decimal(*Decimal::parse(std::to_string(number) +
                                              (is_odd ? "" : std::to_string(bits)) + "e" +
                                              std::to_string(static_cast<int>(below(60)) - 40)));
      default:
        return Value::text(type, text());
    }
  }

  Segment segment() {
    Segment segment{.schema = {.name = text(), .column_based_null_handling = below(2) == 0},
                    .null_handling = below(2) == 0};
    const std::size_t rows = below(12);
    for (std::size_t left = 1 + below(5); left > 0; --left) {
      Field field{.name = "c" + std::to_string(left), .type = type(), .not_null = below(2) == 0};
      if (below(2) == 0) {
        field.declared_default = value(element_type(field.type));
        field.max_length = static_cast<int>(below(1000));
      }
      Column column(field.type);
      while (column.size() < rows) {
        column.append(below(5) == 0 ? Value() : value(field.type));
      }
      segment.rows.add(field.name, std::move(column));
      segment.schema.fields.push_back(std::move(field));
    }
    return segment;
  }

  Expression expression(int depth) {
    constexpr Type literal_types[] = {Type::boolean,     Type::int32,         Type::int64,
                                      Type::float32,     Type::float64,       Type::decimal,
                                      Type::string,      Type::bytes,         Type::int32_array,
                                      Type::int64_array, Type::float32_array, Type::float64_array,
                                      Type::string_array};
    switch (below(depth == 0 ? 3 : 5)) {
      case 0:
        return Expression::identifier(text());
      case 1:
        return Expression::literal({});
      case 2:
        return Expression::literal(value(literal_types[below(std::size(literal_types))]));
      default:
        return Expression::call(Callee{text()}, expressions(depth - 1));
    }
  }

  std::vector<Expression> expressions(int depth) {
    std::vector<Expression> items(below(4));
    for (Expression& item : items) {
      item = expression(depth);
    }
    return items;
  }

  /// With a few bytes changed, and perhaps cut short.
  std::string damaged(std::string bytes) {
    constexpr char extremes[] = {'\0', '\1', '\x7f', '\x80', '\xff', '"', '[', ','};
    for (std::size_t left = 1 + below(3); left > 0; --left) {
      bytes[below(bytes.size())] =
          below(2) == 0 ? extremes[below(8)] : static_cast<char>(below(256));
    }
    return below(8) == 0 ? bytes.substr(0, below(bytes.size())) : bytes;
  }

 private:
  Random random_;
};

void for_all_dice(void (*property)(FormatDice&), int cases = 200) {
  check_property(
      [property] {
        FormatDice dice(
            *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())));
        property(dice);
      },
      cases);
}

TEST(RoundTrip, AValueIsReadBackFromItsText) {
  for_all_dice(
      [](FormatDice& dice) {
        const Type type = element_type(dice.type());
        const Value value = dice.value(type);
        const Result<Value> again = parse_value(type, to_string(value));
        RC_ASSERT(again && *again == value);
      },
      1000);
}

TEST(Doubles, WithFewDecimalsHaveTheDigitsThatTheStandardLibraryGives) {
  check_property(
      [] {
        Random random(any_seed());
        const double value = static_cast<double>(random.next() >> (14 + random.below(50))) /
                             std::pow(10, random.below(9)) * (random.percent(50) ? 1 : -1);
        RC_PRE(std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
        char digits[64];
        const std::string shortest(
            digits, std::to_chars(digits, std::end(digits), value, std::chars_format::fixed).ptr);
        RC_ASSERT(format_double(value) ==
                  (value == std::trunc(value) ? shortest + ".0" : shortest));
      },
      5000);
}

TEST(RoundTrip, ADecimalKeepsItsScaleAndAgreesWithItsOwnArithmetic) {
  for_all_dice([](FormatDice& dice) {
    const Decimal left = dice.value(Type::decimal).as_decimal();
    const Decimal right = dice.value(Type::decimal).as_decimal();
    RC_ASSERT(Decimal::decode(left.encode())->to_string() == left.to_string());
    const Decimal difference = *left.minus(right);
    RC_ASSERT(difference.sign() == (left < right ? -1 : (left == right ? 0 : 1)));
    RC_ASSERT(difference.plus(right)->stripped().to_string() == left.stripped().to_string());
  });
}

TEST(RoundTrip, ARequest) {
  for_all_dice([](FormatDice& dice) {
    InstanceRequest request{
        .request_id = dice.value(Type::int64).as_integer(),
        .query = {.table = dice.text(),
                  .select = dice.expressions(3),
                  .group_by = dice.expressions(1),
                  .order_by = dice.expressions(1),
                  .limit = static_cast<std::int32_t>(dice.below(1 << 30)),
                  .offset = static_cast<std::int32_t>(dice.below(2)),
                  .options = {{dice.text(), dice.text()}, {dice.text(), dice.text()}},
                  .explain = dice.below(2) == 0},
        .segments = std::vector(dice.below(20), dice.text()),
        .optional_segments = std::vector(dice.below(2), dice.text()),
        .tables = std::vector(dice.below(3), TableSegments{"t", {dice.text()}, {dice.text()}}),
        .broker_id = dice.text(),
        .correlation_id = dice.text(),
        .trace = dice.below(2) == 0};
    (dice.below(2) == 0 ? request.query.filter : request.query.having) = dice.expression(3);
    const Result<InstanceRequest> again = decode_request(encode_request(request));
    RC_ASSERT(again && *again == request);
  });
}

TEST(RoundTrip, ADataTable) {
  for_all_dice([](FormatDice& dice) {
    const DataTable table{dice.segment().rows,
                          std::vector(dice.below(2), QueryError{ErrorCode::internal, dice.text()}),
                          {{{MetadataKey::request_id, dice.value(Type::int64).as_integer()},
                            {MetadataKey::groups_trimmed, dice.below(2)}},
                           {{MetadataKey::query_id, dice.text()}}},
                          true};
    const std::string bytes = *encode_data_table(table);
    const Result<DataTable> again = decode_data_table(bytes);
    RC_ASSERT(again && *again == table);
    RC_ASSERT(data_table_row_count(bytes) == table.rows->row_count());
  });
}

TEST(RoundTrip, ABrokerResponse) {
  for_all_dice([](FormatDice& dice) {
    BrokerResponse response{.rows = dice.segment().rows,
                            .errors = {{ErrorCode::segment_unavailable, dice.text()}},
                            .client_request_id = dice.text(),
                            .statistics = {.total_docs = dice.value(Type::int64).as_integer()},
                            .trace_info = {{dice.text(), dice.text()}},
                            .extensions = {{"extra", "[1]"}}};
    if (dice.below(2) == 0) {
      response.multi_stage = {.groups = 3, .join_limit_reached = true};
    }
    const Result<BrokerResponse> again = parse_broker_response(to_json_text(response));
    RC_ASSERT(again && *again == response);
  });
}

TEST(RoundTrip, ASegmentAndItsSchema) {
  for_all_dice([](FormatDice& dice) {
    const Segment segment = dice.segment();
    const Result<Segment> again = decode_segment(encode_segment(segment));
    RC_ASSERT(again && *again == segment);
    const Result<Schema> schema = parse_schema(to_json_text(segment.schema));
    RC_ASSERT(schema && *schema == segment.schema);
  });
}

TEST(RoundTrip, RowsCutAnywhereAndJoinedAgain) {
  for_all_dice([](FormatDice& dice) {
    const Batch rows = dice.segment().rows;
    const std::size_t cut = dice.below(rows.row_count() + 1);
    Batch joined = rows.slice(0, cut);
    joined.append_all(rows.slice(cut, rows.row_count()));
    RC_ASSERT(joined.row_count() == rows.row_count());
    for (std::size_t row = 0; row < rows.row_count(); ++row) {
      const bool is_same = joined.row(row) == rows.row(row);
      RC_ASSERT(is_same);
    }
  });
}

TEST(RowCells, AreAppendedAsTheyAreRead) {
  for_all_dice([](FormatDice& dice) {
    const Field field{.name = "c", .type = dice.type(), .max_length = 3};
    const RowOptions options;
    ColumnReader reader(field, options);
    reader.learn(dice.below(2) == 0 ? "1,5" : "");
    for (const std::string& text :
         {to_string(dice.value(Type::int64)), to_string(dice.value(Type::float64)),
          "a" + dice.text(), std::string("1.000"), std::string("-0"), std::string("1e999")}) {
      Column column(field.type);
      const Result<Value> value = reader.read_text(text);
      RC_ASSERT(reader.append_text(text, column).has_value() == value.has_value());
      RC_ASSERT((!value || compare(column.value(0), *value) == 0));
    }
  });
}

TEST(RoundTrip, ABitmapOfAnyDensity) {
  for_all_dice(
      [](FormatDice& dice) {
        std::vector<std::uint32_t> members(1 + dice.below(dice.below(4) == 0 ? 10'000 : 20));
        const std::size_t gap_max = std::size_t{1} << dice.below(18);
        for (std::size_t index = 1; index < members.size(); ++index) {
          members[index] = members[index - 1] + 1 + dice.below(gap_max);
        }
        const std::string bytes = encode_bitmap(members);
        RC_ASSERT((*decode_bitmap(bytes, members.size()) == members) &&
                  !decode_bitmap(bytes, members.size() - 1));
      },
      40);
}

// Sanitizers are the main judges here. What is accepted must also be fit for use.
TEST(DamagedBytes, AreRefusedOrReadAsSomethingWhole) {
  for_all_dice(
      [](FormatDice& dice) {
        static const std::vector<std::string> names = sample_names("datatables");
        const std::string& name = names[dice.below(names.size())];
        if (const auto request = decode_request(dice.damaged(read_sample("requests/" + name)))) {
          RC_ASSERT(decode_request(encode_request(*request)).has_value());
        }
        const Segment original = dice.segment();
        for (const std::string& bytes :
             {read_sample("datatables/" + name), *encode_data_table({original.rows})}) {
          if (const auto table = decode_data_table(dice.damaged(bytes)); table && table->rows) {
            RC_ASSERT((decode_data_table(*encode_data_table(*table))->rows == table->rows) == true);
          }
        }
        if (const auto segment = decode_segment(dice.damaged(encode_segment(original)))) {
          RC_ASSERT((decode_segment(encode_segment(*segment))->rows == segment->rows) == true);
        }
        if (const auto set = decode_set(dice.damaged(encode_set(original.rows.columns[0])))) {
          RC_ASSERT(decode_set(encode_set(*set))->size() == set->size());
        }
      },
      2000);
}

TEST(DamagedBytes, OfARowFileGiveWholeRowsOrAnErrorWithALine) {
  for_all_dice(
      [](FormatDice& dice) {
        const Segment segment = dice.segment();
        const bool is_csv = dice.below(2) == 0;
        std::string file = is_csv ? "" : "[";
        for (const std::string& name : segment.rows.names) {
          file += is_csv ? name + "|" : "";
        }
        for (std::size_t row = 0; row < segment.rows.row_count(); ++row) {
          std::string cells;
          for (const Value& value : segment.rows.row(row)) {
            cells += (cells.empty() ? "" : (is_csv ? "|" : ",")) + to_json_text(value);
          }
          file += is_csv ? "\n" + cells : "[" + cells + "],\n";
        }
        const Result<Batch> rows =
            read_row_file(dice.damaged(file + (is_csv ? "\n" : "]")), segment.schema,
                          {.bad_cells_are_null = dice.below(2) == 0});
        RC_ASSERT((rows ? rows->columns.back().size() == rows->row_count()
                        : rows.error().message.starts_with("line ")));
      },
      500);
}

}  // namespace
}  // namespace cuvee
