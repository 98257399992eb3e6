#include "broker/data/column.h"

#include <algorithm>

#include "broker/base/containers.h"

namespace cuvee {

namespace {

void append_scalar_slot(Column& column, const Value& value) {
  if (column.storage() == Storage::integer) {
    column.append_integer(value.as_integer());
  } else if (column.storage() == Storage::real) {
    column.append_real(value.as_real());
  } else {
    column.append_text(value.as_text());
  }
}

bool have_same_layout(Type left, Type right) {
  return storage_of(left) == storage_of(right) && is_array(left) == is_array(right);
}

template <class Number>
std::vector<Number> numbers_at(const std::vector<Number>& numbers, std::span<const RowIndex> rows) {
  std::vector<Number> taken(rows.size());
  std::ranges::transform(rows, taken.begin(), [&](RowIndex row) { return numbers[row]; });
  return taken;
}

}  // namespace

Column Column::of_integers(Type type, std::vector<std::int64_t> values) {
  CUVEE_ASSERT(have_same_layout(type, Type::int64), "the type is stored as integers");
  Column column(type);
  column.integers_ = std::move(values);
  return column;
}

Column Column::of_reals(Type type, std::vector<double> values) {
  CUVEE_ASSERT(have_same_layout(type, Type::float64), "the type is stored as reals");
  Column column(type);
  column.reals_ = std::move(values);
  return column;
}

Column Column::repeat(const Value& value, std::size_t rows) {
  Column column(value.type());
  if (!value.is_null() && !column.is_array_ && column.storage_ == Storage::integer) {
    column.integers_.assign(rows, value.as_integer());
    return column;
  }
  if (rows > 1 && (column.is_array_ || column.storage_ == Storage::text)) {
    return repeat(value, 1).take(std::vector<RowIndex>(rows));
  }
  column.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    column.append(value);
  }
  return column;
}

std::size_t Column::byte_size() const {
  return 8 * (slot_count() + row_ends_.size()) + characters_.size() + nulls_.size();
}

Decimal Column::decimal(std::size_t slot) const { return *Decimal::parse(text(slot)); }

Value Column::element(std::size_t slot) const {
  const Type type = element_type(type_);
  if (storage_ == Storage::integer) {
    return Value::integer(type, integer(slot));
  }
  return storage_ == Storage::real ? Value::real(type, real(slot))
                                   : Value::text(type, std::string(text(slot)));
}

Value Column::value(std::size_t row) const {
  if (is_null(row) || type_ == Type::unknown) {
    return Value::null(type_);
  }
  if (!is_array_) {
    return element(row);
  }
  std::vector<Value> elements;
  const Range range = slots(row);
  for (std::size_t slot = range.begin; slot < range.end; ++slot) {
    elements.push_back(element(slot));
  }
  return Value::array(type_, std::move(elements));
}

void Column::append_slot(const Column& source, std::size_t slot) {
  if (storage_ == Storage::integer) {
    append_integer(source.integer(slot));
  } else if (storage_ == Storage::real) {
    append_real(source.real(slot));
  } else {
    append_text(source.text(slot));
  }
}

void Column::append_null() {
  if (is_array_) {
    end_array();
  } else if (storage_ == Storage::integer) {
    append_integer(0);
  } else if (storage_ == Storage::real) {
    append_real(0);
  } else {
    append_text(type_ == Type::decimal ? "0" : "");
  }
  set_null(size() - 1);
}

void Column::append(const Value& value) {
  if (value.is_null()) {
    append_null();
  } else if (is_array_) {
    for (const Value& element : value.elements()) {
      append_scalar_slot(*this, element);
    }
    end_array();
  } else {
    append_scalar_slot(*this, value);
  }
}

void Column::append_row(const Column& source, std::size_t row) {
  const Range range = source.slots(row);
  for (std::size_t slot = range.begin; slot < range.end; ++slot) {
    append_slot(source, slot);
  }
  if (is_array_) {
    end_array();
  }
  if (source.is_null(row)) {
    set_null(size() - 1);
  }
}

void Column::append_all(const Column& source) {
  CUVEE_ASSERT(storage_ == source.storage_ && is_array_ == source.is_array_,
               "columns that are joined have the same storage and shape");
  if (source.has_nulls()) {
    nulls_.resize(size());
    nulls_.insert(nulls_.end(), source.nulls_.begin(), source.nulls_.end());
  }
  for (const std::size_t end : source.row_ends_) {
    row_ends_.push_back(slot_count() + end);
  }
  for (const std::size_t end : source.text_ends_) {
    text_ends_.push_back(characters_.size() + end);
  }
  characters_.append(source.characters_);
  integers_.insert(integers_.end(), source.integers_.begin(), source.integers_.end());
  reals_.insert(reals_.end(), source.reals_.begin(), source.reals_.end());
}

void Column::reserve(std::size_t rows) {
  if (storage_ == Storage::integer) {
    integers_.reserve(rows);
  } else if (storage_ == Storage::real) {
    reals_.reserve(rows);
  } else {
    text_ends_.reserve(rows);
  }
}

void Column::reserve_text(std::size_t bytes) {
  characters_.reserve(storage_ == Storage::text ? bytes : 0);
}

void Column::set_null(std::size_t row) {
  if (row >= nulls_.size()) {
    nulls_.resize(row + 1);
  }
  nulls_[row] = 1;
}

void Column::relabel(Type type) {
  CUVEE_ASSERT(have_same_layout(type_, type), "a new label keeps the storage and the shape");
  type_ = type;
}

Column Column::take(std::span<const RowIndex> rows) const {
  Column taken(type_);
  if (is_array_) {
    // All memory is reserved up front, so that too much is refused before any is filled.
    const auto text_before = [this](std::size_t slot) {
      return slot == 0 || text_ends_.empty() ? 0 : text_ends_[slot - 1];
    };
    std::size_t elements = 0;
    std::size_t letters = 0;
    for (const RowIndex row : rows) {
      const Range range = slots(row);
      elements += range.end - range.begin;
      letters += text_before(range.end) - text_before(range.begin);
    }
    taken.reserve(elements);
    taken.reserve_text(letters);
    for (const RowIndex row : rows) {
      taken.append_row(*this, row);
    }
    return taken;
  }
  if (storage_ == Storage::integer) {
    taken.integers_ = numbers_at(integers_, rows);
  } else if (storage_ == Storage::real) {
    taken.reals_ = numbers_at(reals_, rows);
  } else {
    taken = of_texts(type_, rows.size(), [&](std::size_t at) { return text(rows[at]); });
  }
  for (std::size_t at = 0; has_nulls() && at < rows.size(); ++at) {
    if (is_null(rows[at])) {
      taken.set_null(at);
    }
  }
  return taken;
}

Column Column::slice(std::size_t begin, std::size_t end) const {
  CUVEE_ASSERT(begin <= end && end <= size(), "a slice lies within its column");
  // Copies a range of end offsets, rebased to start at zero, and returns the span that they cover.
  const auto cut = [](const std::vector<std::size_t>& ends, Range kept,
                      std::vector<std::size_t>& copy) {
    const auto start_of = [&](std::size_t at) { return at == 0 ? 0 : ends[at - 1]; };
    const Range spanned{start_of(kept.begin), start_of(kept.end)};
    copy.resize(kept.end - kept.begin);
    std::transform(ends.data() + kept.begin, ends.data() + kept.end, copy.begin(),
                   [&](std::size_t each) { return each - spanned.begin; });
    return spanned;
  };
  Column part(type_);
  const Range kept = is_array_ ? cut(row_ends_, {begin, end}, part.row_ends_) : Range{begin, end};
  if (storage_ == Storage::integer) {
    part.integers_.assign(integers_.data() + kept.begin, integers_.data() + kept.end);
  } else if (storage_ == Storage::real) {
    part.reals_.assign(reals_.data() + kept.begin, reals_.data() + kept.end);
  } else {
    const Range letters = cut(text_ends_, kept, part.text_ends_);
    part.characters_.assign(characters_, letters.begin, letters.end - letters.begin);
  }
  for (std::size_t row = begin; row < std::min(end, nulls_.size()); ++row) {
    if (is_null(row)) {
      part.set_null(row - begin);
    }
  }
  return part;
}

bool Column::operator==(const Column& other) const {
  if (type_ != other.type_ || size() != other.size()) {
    return false;
  }
  for (std::size_t row = 0; row < size(); ++row) {
    if (compare_rows(*this, row, other, row) != 0) {
      return false;
    }
  }
  return true;
}

int compare_slots(const Column& left, std::size_t left_slot, const Column& right,
                  std::size_t right_slot) {
  if (left.storage() == Storage::integer) {
    const std::int64_t first = left.integer(left_slot);
    const std::int64_t second = right.integer(right_slot);
    return first < second ? -1 : (first > second ? 1 : 0);
  }
  if (left.storage() == Storage::real) {
    return compare_reals(left.real(left_slot), right.real(right_slot));
  }
  return compare_texts(element_type(left.type()), left.text(left_slot), right.text(right_slot));
}

std::pair<std::size_t, std::size_t> extreme_slots(const Column& column) {
  const auto find = [&column](const auto& precedes) {
    std::pair<std::size_t, std::size_t> ends;
    for (std::size_t slot = 1, count = column.slot_count(); slot < count; ++slot) {
      if (precedes(slot, ends.first)) {
        ends.first = slot;
      } else if (precedes(ends.second, slot)) {
        ends.second = slot;
      }
    }
    return ends;
  };
  if (column.storage() == Storage::integer) {
    return find(
        [&](auto left, auto right) { return column.integer(left) < column.integer(right); });
  }
  return find(
      [&](auto left, auto right) { return compare_slots(column, left, column, right) < 0; });
}

int compare_rows(const Column& left, std::size_t left_row, const Column& right,
                 std::size_t right_row) {
  if (left.is_null(left_row) || right.is_null(right_row)) {
    return static_cast<int>(left.is_null(left_row)) - static_cast<int>(right.is_null(right_row));
  }
  Column::Range first = left.slots(left_row);
  Column::Range second = right.slots(right_row);
  for (; first.begin < first.end && second.begin < second.end; ++first.begin, ++second.begin) {
    if (const int order = compare_slots(left, first.begin, right, second.begin); order != 0) {
      return order;
    }
  }
  return static_cast<int>(first.begin < first.end) - static_cast<int>(second.begin < second.end);
}

void Batch::add(std::string name, Column column) {
  names.push_back(std::move(name));
  columns.push_back(std::move(column));
}

std::optional<std::size_t> Batch::find(std::string_view name) const {
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

std::vector<Type> Batch::types() const { return transformed(columns, &Column::type); }

std::vector<Value> Batch::row(std::size_t index) const {
  return transformed(columns, [index](const Column& column) { return column.value(index); });
}

Batch Batch::take(std::span<const RowIndex> rows) const {
  return {names, transformed(columns, [rows](const Column& column) { return column.take(rows); })};
}

Batch Batch::slice(std::size_t begin, std::size_t end) const {
  const auto cut = [=](const Column& column) { return column.slice(begin, end); };
  return {names, transformed(columns, cut)};
}

void Batch::append_all(const Batch& source) {
  CUVEE_ASSERT(columns.size() == source.columns.size(), "joined batches are equally wide");
  for (std::size_t index = 0; index < columns.size(); ++index) {
    columns[index].append_all(source.columns[index]);
  }
}

}  // namespace cuvee
