#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "broker/base/output_buffer.h"
#include "broker/data/value.h"

namespace cuvee {

/// A row's number within a column.
using RowIndex = std::uint32_t;

/// A vector of cells of one type. Rows travel and are computed on in this form everywhere, in the
/// broker and in the fake servers.
///
/// The scalars lie in numbered slots of one Storage. In a scalar column, slot and row are the same.
/// In an array column, a row is a range of slots. A null row still holds a value: zero, empty text
/// or an empty array, or the value that it had before set_null().
class Column {
 public:
  /// The slots from `begin` up to `end`.
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  explicit Column(Type type = Type::unknown)
      : type_(type), storage_(storage_of(type)), is_array_(is_array(type)) {}
  [[nodiscard]] static Column of_integers(Type type, std::vector<std::int64_t> values);
  [[nodiscard]] static Column of_reals(Type type, std::vector<double> values);
  /// Builds a column from `text_at(row)`, which returns a string_view and is called more than once
  /// a row.
  template <class TextAt>
  [[nodiscard]] static Column of_texts(Type type, std::size_t rows, const TextAt& text_at);
  [[nodiscard]] static Column repeat(const Value& value, std::size_t rows);

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] Storage storage() const { return storage_; }
  /// The number of rows.
  [[nodiscard]] std::size_t size() const { return is_array_ ? row_ends_.size() : slot_count(); }
  [[nodiscard]] std::size_t slot_count() const {
    return integers_.size() + reals_.size() + text_ends_.size();
  }
  /// An estimate of the memory that the column holds.
  [[nodiscard]] std::size_t byte_size() const;

  [[nodiscard]] bool has_nulls() const { return !nulls_.empty(); }
  [[nodiscard]] bool is_null(std::size_t row) const {
    return row < nulls_.size() && nulls_[row] != 0;
  }
  /// The slots of a row. A row of a scalar column has one.
  [[nodiscard]] Range slots(std::size_t row) const {
    if (!is_array_) {
      return {row, row + 1};
    }
    return {row == 0 ? 0 : row_ends_[row - 1], row_ends_[row]};
  }

  // These accessors take a slot. Call only the one that matches the column's storage.
  [[nodiscard]] std::int64_t integer(std::size_t slot) const { return integers_[slot]; }
  [[nodiscard]] double real(std::size_t slot) const { return reals_[slot]; }
  /// The view is valid until the column changes.
  [[nodiscard]] std::string_view text(std::size_t slot) const {
    const std::size_t begin = slot == 0 ? 0 : text_ends_[slot - 1];
    return {characters_.data() + begin, text_ends_[slot] - begin};
  }
  [[nodiscard]] Decimal decimal(std::size_t slot) const;
  [[nodiscard]] std::span<const std::int64_t> integers() const { return integers_; }
  [[nodiscard]] std::span<const double> reals() const { return reals_; }
  /// The text of all slots, with nothing between them.
  [[nodiscard]] std::string_view characters() const { return characters_; }
  /// The scalar in a slot, whether or not its row is null.
  [[nodiscard]] Value element(std::size_t slot) const;
  /// A whole row: a null, a scalar or an array.
  [[nodiscard]] Value value(std::size_t row) const;

  // These functions add one slot: a row of a scalar column, or an element of the array that
  // end_array() closes.
  void append_integer(std::int64_t value) { integers_.push_back(value); }
  void append_real(double value) { reals_.push_back(value); }
  void append_text(std::string_view value) {
    characters_.append(value);
    text_ends_.push_back(characters_.size());
  }
  void append_decimal(const Decimal& value) { append_text(value.to_string()); }
  /// Copies a slot of another column of the same storage.
  void append_slot(const Column& source, std::size_t slot);
  void end_array() { row_ends_.push_back(slot_count()); }

  // These functions add whole rows. A source column or value must have the same storage and shape.
  void append_null();
  /// A null value may be of any type.
  void append(const Value& value);
  void append_row(const Column& source, std::size_t row);
  void append_all(const Column& source);
  void reserve(std::size_t rows);
  /// Reserves `bytes` of text, if the column holds text.
  void reserve_text(std::size_t bytes);

  /// Flags a row as null, and leaves its value in place.
  void set_null(std::size_t row);
  /// Removes the null flags, so that each null row shows the value that it holds.
  void clear_nulls() { nulls_.clear(); }
  /// Gives the same cells another type of the same storage and shape, such as BOOLEAN to INT.
  void relabel(Type type);

  /// Copies the given rows in the given order, repeats included.
  [[nodiscard]] Column take(std::span<const RowIndex> rows) const;
  /// Copies the rows from `begin` up to `end`.
  [[nodiscard]] Column slice(std::size_t begin, std::size_t end) const;

  /// Dumps the column's memory into one string, which only this process can unpack.
  [[nodiscard]] std::string pack() const;
  [[nodiscard]] static Column unpack(Type type, std::string_view packed);

  /// Columns are equal if they have the same type, and equal values row by row.
  bool operator==(const Column& other) const;

 private:
  static auto parts(auto& column) {
    return std::tie(column.integers_, column.reals_, column.characters_, column.text_ends_,
                    column.row_ends_, column.nulls_);
  }

  Type type_;
  Storage storage_;
  bool is_array_;
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
  std::string characters_;
  std::vector<std::size_t> text_ends_;
  std::vector<std::size_t> row_ends_;
  std::vector<std::uint8_t> nulls_;  ///< A flag for each row, up to the last null.
};

template <class TextAt>
Column Column::of_texts(Type type, std::size_t rows, const TextAt& text_at) {
  Column column(type);
  column.text_ends_.resize(rows);
  std::size_t size = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    column.text_ends_[row] = size += text_at(row).size();
  }
  column.characters_.resize(size);
  char* next = column.characters_.data();
  for (std::size_t row = 0; row < rows; ++row) {
    next = copy_text(text_at(row), next);
  }
  return column;
}

/// Orders two slots of columns of one element type, whether or not their rows are null.
[[nodiscard]] int compare_slots(const Column& left, std::size_t left_slot, const Column& right,
                                std::size_t right_slot);
/// The first slots that hold the least and the greatest scalar. The column must have a slot.
[[nodiscard]] std::pair<std::size_t, std::size_t> extreme_slots(const Column& column);
/// Orders two rows of columns of one type, as compare() orders values.
[[nodiscard]] int compare_rows(const Column& left, std::size_t left_row, const Column& right,
                               std::size_t right_row);

/// A set of rows, held as named columns of equal size. Names may repeat.
struct Batch {
  std::vector<std::string> names;
  std::vector<Column> columns;

  /// A batch without columns has no rows.
  [[nodiscard]] std::size_t row_count() const { return columns.empty() ? 0 : columns[0].size(); }
  void add(std::string name, Column column);
  /// The position of the first column with exactly that name.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  [[nodiscard]] std::vector<Type> types() const;
  [[nodiscard]] std::vector<Value> row(std::size_t index) const;

  [[nodiscard]] Batch take(std::span<const RowIndex> rows) const;
  [[nodiscard]] Batch slice(std::size_t begin, std::size_t end) const;
  /// Adds the rows of another batch that has the same types.
  void append_all(const Batch& source);

  bool operator==(const Batch&) const = default;
};

}  // namespace cuvee
