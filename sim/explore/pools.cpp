#include "sim/explore/pools.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "sim/format/scenario.h"

namespace cuvee::sim {
namespace {

constexpr std::size_t pool_size_max = 500;
constexpr double small_number_max = 1e12;
constexpr double modest_number_max = 1e4;
constexpr std::int64_t first_generated_day = 20'000;

template <class T>
ColumnPool make_pool(std::string name, Type type, Value (*make)(T),
                     std::initializer_list<std::type_identity_t<T>> values) {
  ColumnPool pool{.field = {.name = std::move(name), .type = type}};
  for (const T& value : values) {
    pool.values.push_back(make(value));
  }
  return pool;
}

bool holds_a(Storage storage, const Value& value) {
  return !value.is_null() && !is_array(value.type()) && storage_of(value.type()) == storage;
}

/// Takes values at even steps, and those that decide which queries suit the column: its extremes, a
/// null, and one of each awkward kind.
std::vector<Value> sample_of(const Column& column) {
  std::vector<bool (*)(const Value&)> sought = {[](const Value& value) { return value.is_null(); },
                                                is_odd_real,
                                                is_long_real,
                                                is_long_decimal,
                                                is_broken_text,
                                                is_empty_list};
  const std::size_t stride = column.size() / pool_size_max + 1;
  std::vector<Value> values;
  std::optional<std::size_t> least;
  std::optional<std::size_t> greatest;
  for (std::size_t row = 0; row < column.size(); ++row) {
    Value value = column.value(row);
    if (!value.is_null()) {
      least = !least || compare_rows(column, row, column, *least) < 0 ? row : least;
      greatest = !greatest || compare_rows(column, row, column, *greatest) > 0 ? row : greatest;
    }
    if (std::erase_if(sought, [&](auto test) { return test(value); }) > 0 || row % stride == 0) {
      values.push_back(std::move(value));
    }
  }
  if (least) {
    values.push_back(column.value(*least));
    values.push_back(column.value(*greatest));
  }
  return values;
}

Value text_list(std::vector<std::string> texts) {
  std::vector<Value> elements;
  std::ranges::transform(texts, std::back_inserter(elements), Value::string);
  return Value::array(Type::string_array, std::move(elements));
}

Value integer_list(std::vector<std::int32_t> numbers) {
  std::vector<Value> elements(numbers.size());
  std::ranges::transform(numbers, elements.begin(), Value::int32);
  return Value::array(Type::int32_array, std::move(elements));
}

Value decimal_of(std::string_view digits) { return Value::decimal(*Decimal::parse(digits)); }
Value document_of(std::string json) { return Value::text(Type::json, std::move(json)); }

ColumnPool draw_time_pool(Dice& dice) {
  ColumnPool pool{.field = {.name = "ts",
                            .type = dice.one_of({Type::int32, Type::int32, Type::int64,
                                                 Type::timestamp, Type::string})}};
  const Status made = make_date_time(pool.field);
  CUVEE_ASSERT(made, "each of those types makes a time column");
  for (std::int64_t half_days = 0; half_days < 14; ++half_days) {
    const std::int64_t milliseconds = (first_generated_day * 2 + half_days) * to_milliseconds(12h);
    if (pool.field.type == Type::string) {
      pool.values.push_back(Value::string(format_timestamp(milliseconds).substr(0, 10)));
    } else if (pool.field.type == Type::int32) {
      pool.values.push_back(Value::integer(Type::int32, milliseconds / to_milliseconds(24h)));
    } else {
      pool.values.push_back(Value::integer(pool.field.type, milliseconds));
    }
  }
  return pool;
}

}  // namespace

bool is_odd_real(const Value& value) {
  return holds_a(Storage::real, value) &&
         (std::isnan(value.as_real()) || (value.as_real() == 0 && std::signbit(value.as_real())));
}

bool is_long_real(const Value& value) {
  return holds_a(Storage::real, value) &&
         (std::abs(value.as_real()) > 0x1p28 || std::fmod(value.as_real(), 0x1p-4) != 0);
}

bool is_long_decimal(const Value& value) {
  return value.type() == Type::decimal && !value.is_null() &&
         (value.as_decimal().scale() > 4 || std::abs(value.to_double()) >= 1e8);
}

bool is_broken_text(const Value& value) {
  static constexpr std::string_view breaks[] = {"\n",     "\r",     "\u0085",
                                                "\u2028", "\u2029", {"\0", 1}};
  return holds_a(Storage::text, value) && std::ranges::any_of(breaks, [&](std::string_view part) {
           return value.as_text().find(part) != std::string::npos;
         });
}

bool is_empty_list(const Value& value) {
  return is_array(value.type()) && (value.is_null() || value.elements().empty());
}

bool ColumnPool::adds_up_exactly() const { return holds_small_numbers() && !has(is_long_real); }

bool ColumnPool::holds_small_numbers() const {
  return is_numeric(field.type) && field.type != Type::decimal && !is_rounded &&
         holds_numbers_below(small_number_max);
}

bool ColumnPool::holds_modest_numbers() const {
  return !is_computed && !has(is_long_real) && holds_numbers_below(modest_number_max);
}

bool ColumnPool::holds_numbers_below(double bound) const {
  const auto is_below = [bound](const Value& number) {
    return is_numeric(number.type()) && std::abs(number.to_double()) < bound;
  };
  return std::ranges::all_of(values, [&](const Value& value) {
    const Value stored = as_stored(value);
    return is_array(stored.type()) ? std::ranges::all_of(stored.elements(), is_below)
                                   : is_below(stored);
  });
}

Pools draw_pools(Dice& dice) {
  Pools pools = {
      make_pool("region", Type::string, Value::string,
                {"NY", "CA", "JP", "ca", "NO", "007", "", "it's", "rosé", "a, b", "null", "🍷",
                 "ｆｕｌｌ"}),
      make_pool("amount", Type::int64, Value::int64, {1, 2, 4, 8, 16, 32, 64, 100, 0, -3, -50})};
  // Most reals are eighths, so that their sums are exact in any order.
  const Pools extras = {
      make_pool("item", Type::int32, Value::int32, {1, 2, 3, 4, 0, -1, INT32_MAX}),
      make_pool("price", Type::float64, Value::float64, {0.5, 1.25, 2, 9.875, 0, -1.5, 1e7}),
      make_pool("weight", Type::float32, Value::float32, {0.25F, 1, 3.5F, -8, 123456792.0F}),
      make_pool("rate", Type::float32, Value::float32, {0.1F, 0.7F, 7, -2.6F, 1e-5F}),
      make_pool("tags", Type::string_array, text_list,
                {{"red"}, {"red", "dry"}, {"old", "old"}, {"white", "dry", "old"}}),
      make_pool("note", Type::string, Value::string,
                {"NY", "rosé", "ROSÉ", "日本", "Straße", "100%", "a_b", " ", "two\twords", "\\"}),
      make_pool("paid", Type::boolean, Value::boolean, {true, false}),
      make_pool("serial", Type::int64, Value::int64,
                {1, 7, INT64_MAX, INT64_MIN + 1, 9'007'199'254'740'992, 9'007'199'254'740'993})};
  const Pools rarer = {
      make_pool("cost", Type::decimal, decimal_of,
                {"0.1", "0.2", "0.3", "0.17", "19.99", "-2.5", "4", "0"}),
      make_pool("sizes", Type::int32_array, integer_list, {{1}, {3, 1, 2}, {2, 2}, {-1, 75, 0}}),
      make_pool("label", Type::bytes, Value::bytes, {"ab", "a", "\xff\x01", "\x7f", "ros\xc3\xa9"}),
      make_pool("facts", Type::json, document_of,
                {R"({"a":1,"b":[2,3]})", R"({"a":"x","c":{"d":2.5}})", R"({"a":7,"b":[]})", "{}"})};
  std::ranges::move(dice.some_of(extras, 40), std::back_inserter(pools));
  std::ranges::move(dice.some_of(rarer, 25), std::back_inserter(pools));
  const unsigned kept = dice.one_of({25U, 60U, 100U});
  const bool has_nulls = dice.percent(50);
  for (ColumnPool& pool : pools) {
    std::vector<Value> values = dice.some_of(pool.values, kept);
    if (values.size() >= 2) {
      pool.values = std::move(values);
    }
    if (has_nulls && !is_array(pool.field.type) && dice.percent(60)) {
      pool.values.push_back(Value::null(pool.field.type));
      // A null metric is zero, where a dimension would be the least value of its type.
      if (is_numeric(pool.field.type) && pool.field.type != Type::int32) {
        pool.field.kind = FieldKind::metric;
      }
    }
  }
  // Pinot's schemas list dimensions, then metrics, then date-times.
  Pools ordered;
  for (const FieldKind kind : {FieldKind::dimension, FieldKind::metric}) {
    std::ranges::copy_if(pools, std::back_inserter(ordered),
                         [&](const ColumnPool& pool) { return pool.field.kind == kind; });
  }
  ordered.push_back(draw_time_pool(dice));
  return ordered;
}

Pools pools_of(const Schema& schema, const Batch& rows) {
  Pools pools;
  for (const Field& field : schema.fields) {
    ColumnPool& pool = pools.emplace_back(ColumnPool{.field = field});
    pool.is_key = std::ranges::count(schema.primary_key, field.name) > 0;
    if (rows.row_count() == 0) {
      pool.values.push_back(Value::null(field.type));
      continue;
    }
    pool.values = sample_of(rows.columns[pools.size() - 1]);
  }
  return pools;
}

bool are_compatible(const ColumnPool& first, const ColumnPool& second) {
  const bool has_double = first.field.type == Type::float64 || second.field.type == Type::float64;
  return first.field.type == second.field.type ||
         (first.holds_integers() && second.holds_integers()) ||
         (has_double && first.holds_small_numbers() && second.holds_small_numbers());
}

ColumnPool union_of(const ColumnPool& first, const ColumnPool& second) {
  const Type type = std::max(first.field.type, second.field.type);
  ColumnPool both{.field = {.type = type},
                  .is_rounded = first.is_rounded || second.is_rounded,
                  .is_computed = true};
  for (const ColumnPool* pool : {&first, &second}) {
    for (const Value& given : pool->values) {
      const Value value = pool->as_stored(given);
      if (value.type() == type) {
        both.values.push_back(value);
      } else {
        both.values.push_back(type == Type::int64 ? Value::int64(value.as_integer())
                                                  : Value::float64(value.to_double()));
      }
    }
  }
  return both;
}

ColumnPool pool_of_numbers(Type type) {
  ColumnPool pool{.field = {.type = type}, .is_computed = true};
  for (const int number : {0, 1, 2, 4}) {
    pool.values.push_back(type == Type::float64 ? Value::float64(number)
                                                : Value::integer(type, number));
  }
  return pool;
}

ColumnPool pool_of_booleans() {
  return {{.type = Type::boolean}, {Value::boolean(true), Value::boolean(false)}};
}

void merge_pools(Pools& pools, const Pools& other) {
  std::erase_if(pools, [&](ColumnPool& pool) {
    const auto same = std::ranges::find_if(other, [&](const ColumnPool& candidate) {
      return candidate.field.name == pool.field.name &&
             (candidate.field.type == pool.field.type ||
              (is_numeric(candidate.field.type) && is_numeric(pool.field.type) &&
               storage_of(candidate.field.type) == storage_of(pool.field.type)));
    });
    if (same != other.end() && same->values != pool.values) {
      pool.values.insert(pool.values.end(), same->values.begin(), same->values.end());
    }
    if (same != other.end() && is_numeric(same->field.type)) {
      pool.field.type = std::max(pool.field.type, same->field.type);
    }
    return same == other.end();
  });
}

Schema schema_of(std::string name, const Pools& pools) {
  Schema schema{.name = std::move(name)};
  for (const ColumnPool& pool : pools) {
    schema.fields.push_back(pool.field);
    if (pool.is_key) {
      schema.primary_key.push_back(pool.field.name);
    }
  }
  return schema;
}

Batch draw_rows(const Pools& pools, std::size_t count, Dice& dice) {
  Batch rows;
  for (const ColumnPool& pool : pools) {
    // Some batches keep to the first part of a pool, so that segments differ in range and a later
    // one can move a time boundary.
    const int last = static_cast<int>(pool.values.size()) - 1;
    const int reach = dice.percent(40) ? dice.between(0, last) : last;
    Column column(pool.field.type);
    for (std::size_t row = 0; row < count; ++row) {
      column.append(pool.values[dice.between(0, reach)]);
    }
    rows.add(pool.field.name, std::move(column));
  }
  return rows;
}

}  // namespace cuvee::sim
