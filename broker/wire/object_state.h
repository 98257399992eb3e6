#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/big_endian.h"
#include "broker/data/column.h"

// The wire forms of aggregates' states. A cell of an OBJECT column is text: the kind in four bytes,
// and then the payload. A null state is a null row.

namespace cuvee {

enum class ObjectKind : std::int32_t {
  double_list = 3,
  average = 4,
  min_max_range = 5,
  hyper_log_log = 6,
  quantile_digest = 7,
  int_set = 9,
  t_digest = 10,
  bitmap = 14,
  long_set = 15,
  float_set = 16,
  double_set = 17,
  string_set = 18,
  bytes_set = 19,
  decimal = 22,
  int_counts = 23,
  long_counts = 24,
  float_counts = 25,
  double_counts = 26,
  int_with_time = 27,
  long_with_time = 28,
  float_with_time = 29,
  double_with_time = 30,
  string_with_time = 31,
  covariance = 32,
  variance = 33,
  fourth_moment = 34,
  int_list = 42,
  long_list = 43,
  float_list = 44,
  string_list = 45,
  ordered_string_set = 50,
  null = 100,
};

/// Begins an OBJECT cell. Write the payload to the result, and give its view() to
/// Column::append_text.
[[nodiscard]] ByteWriter begin_object(ObjectKind kind);
[[nodiscard]] ObjectKind object_kind(std::string_view cell);
/// Returns a reader of the cell's payload. The reader has already failed if the cell is of another
/// kind.
[[nodiscard]] ByteReader open_object(std::string_view cell, ObjectKind kind);

struct AverageState {
  double sum = 0;
  std::int64_t count = 0;
};

[[nodiscard]] std::string encode_average(AverageState state);
[[nodiscard]] Result<AverageState> decode_average(std::string_view cell);

/// Encodes every slot of `values` as the set of its type: BOOLEAN goes as INT, TIMESTAMP as LONG,
/// and JSON and BIG_DECIMAL as STRING.
[[nodiscard]] std::string encode_set(const Column& values);
/// Returns a column of INT, LONG, FLOAT, DOUBLE, STRING or BYTES. An empty set of any type may come
/// as INT.
[[nodiscard]] Result<Column> decode_set(std::string_view cell);

[[nodiscard]] std::string encode_double_list(std::span<const double> values);
[[nodiscard]] Result<std::vector<double>> decode_double_list(std::string_view cell);

}  // namespace cuvee
