#include "broker/wire/data_table_cells.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/containers.h"
#include "broker/wire/bitmap.h"
#include "broker/wire/data_table_layout.h"
#include "broker/wire/object_state.h"

namespace cuvee {

namespace {

/// One column's cells in the fixed section, which holds row after row.
struct FixedCells {
  [[nodiscard]] ByteReader at(std::size_t row) const {
    return ByteReader({first + row * row_width, cell_width});
  }

  template <class Number>
  [[nodiscard]] std::vector<Number> numbers(const auto& read) const {
    std::vector<Number> numbers(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      ByteReader cell = at(row);
      numbers[row] = read(cell);
    }
    return numbers;
  }

  const char* first;
  std::size_t cell_width;
  std::size_t row_width;
  std::size_t rows;
};

/// Reads the cells of a DataTable. Many cells can point at the same bytes, so their expanded size
/// is counted against budgets.
class CellReader {
 public:
  explicit CellReader(const TableSections& table)
      : table_(table), variable_budget_(table.variable.size()) {}

  /// Returns whether there were null bitmaps.
  Result<bool> read(Batch& batch) {
    CUVEE_TRY(read_dictionary());
    const std::size_t width =
        total_of(batch.columns, [](const Column& column) { return cell_width(column.type()); });
    const std::size_t cells_size = table_.rows * width;
    const bool has_bitmaps = table_.fixed.size() > cells_size;
    if (table_.fixed.size() != cells_size + (has_bitmaps ? 8 * table_.columns : 0) ||
        (width == 0 && table_.rows > 0)) {
      return damaged_table("rows");
    }
    FixedCells cells{table_.fixed.begin(), 0, width, table_.rows};
    for (std::size_t index = 0; table_.rows > 0 && index < table_.columns; ++index) {
      cells.cell_width = cell_width(batch.columns[index].type());
      if (!read_column(cells, batch.columns[index])) {
        return damaged_table("cells");
      }
      cells.first += cells.cell_width;
    }
    ByteReader fixed(table_.fixed.substr(cells_size));
    for (std::size_t index = 0; has_bitmaps && index < table_.columns; ++index) {
      CUVEE_TRY(read_null_bitmap(fixed, batch.columns[index]));
    }
    if (!fixed.done()) {
      return damaged_table("cells");
    }
    return has_bitmaps;
  }

 private:
  static constexpr std::size_t text_expansion_max = 16'384;

  Status read_dictionary() {
    ByteReader reader(table_.dictionary);
    words_.resize(table_.dictionary.empty() ? 0 : reader.count(4));
    for (std::string_view& word : words_) {
      word = reader.text();
    }
    const std::size_t size =
        table_.dictionary.size() + table_.fixed.size() + table_.variable.size();
    text_budget_ = std::min(size * text_expansion_max, data_table_bytes_max);
    return reader.done() ? Status() : damaged_table("dictionary");
  }

  /// Returns false if a cell is damaged.
  bool read_column(const FixedCells& cells, Column& column) {
    const Type type = column.type();
    if (is_variable_cell(type)) {
      column.reserve(cells.rows);
      for (std::size_t row = 0; row < cells.rows; ++row) {
        ByteReader cell = cells.at(row);
        if (read_variable_cell(cell, column); !cell.ok()) {
          return false;
        }
      }
    } else if (column.storage() == Storage::integer) {
      column = Column::of_integers(type, cells.numbers<std::int64_t>([type](ByteReader& cell) {
        return read_integer(cell, type);
      }));
    } else if (column.storage() == Storage::real) {
      column = Column::of_reals(
          type, cells.numbers<double>([type](ByteReader& cell) { return read_real(cell, type); }));
    } else {
      const auto ids = cells.numbers<std::uint32_t>([](ByteReader& cell) { return cell.int32(); });
      if (!std::ranges::all_of(ids, [this](std::uint32_t id) { return spend_on_word(id); })) {
        return false;
      }
      column =
          Column::of_texts(type, ids.size(), [&](std::size_t row) { return words_[ids[row]]; });
    }
    return true;
  }

  bool spend_on_word(std::uint32_t id) {
    return id < words_.size() && spend(text_budget_, words_[id].size());
  }

  void read_variable_cell(ByteReader& fixed, Column& column) {
    const Type type = column.type();
    if (type == Type::bytes) {
      column.append_text(follow(fixed));
    } else if (type == Type::decimal) {
      read_decimal(fixed, column);
    } else if (is_array(type)) {
      read_array(fixed, column);
    } else if (const std::string_view cell = follow(fixed, 1, 4);
               type == Type::unknown || object_kind(cell) == ObjectKind::null) {
      column.append_null();
    } else {
      column.append_text(cell);
    }
  }

  void read_element(ByteReader& reader, Type type, Column& column) {
    if (column.storage() != Storage::text) {
      read_scalar(reader, type, column);
      return;
    }
    const auto id = static_cast<std::uint32_t>(reader.int32());
    if (spend_on_word(id)) {
      column.append_text(words_[id]);
    } else {
      reader.fail();
    }
  }

  void read_decimal(ByteReader& fixed, Column& column) {
    const Result<Decimal> decimal = Decimal::decode(follow(fixed));
    const std::string text = decimal ? decimal->to_string() : std::string();
    if (decimal && spend(text_budget_, text.size())) {
      column.append_text(text);
    } else {
      fixed.fail();
    }
  }

  void read_array(ByteReader& fixed, Column& column) {
    const Type type = element_type(column.type());
    ByteReader elements(follow(fixed, scalar_width(type)));
    while (!elements.rest().empty()) {
      read_element(elements, type, column);
    }
    column.end_array();
    if (!elements.ok() || type == Type::bytes) {
      fixed.fail();
    }
  }

  Status read_null_bitmap(ByteReader& fixed, Column& column) {
    const std::string_view bytes = follow(fixed);
    if (bytes.empty()) {
      return {};
    }
    const auto rows = decode_bitmap(bytes, table_.rows);
    if (!rows || (!rows->empty() && rows->back() >= table_.rows)) {
      return damaged_table("null bitmaps");
    }
    for (const std::uint32_t row : *rows) {
      column.set_null(row);
    }
    return {};
  }

  /// Reads an offset and a length, and returns the bytes of the variable section that they point
  /// at.
  std::string_view follow(ByteReader& fixed, std::size_t unit = 1, std::size_t extra = 0) {
    const std::size_t offset = static_cast<std::uint32_t>(fixed.int32());
    const std::size_t size = static_cast<std::uint32_t>(fixed.int32()) * unit + extra;
    if (offset + size > table_.variable.size() || !spend(variable_budget_, size)) {
      fixed.fail();
      return {};
    }
    return table_.variable.substr(offset, size);
  }

  static bool spend(std::size_t& budget, std::size_t size) {
    const bool fits = size <= budget;
    budget -= fits ? size : 0;
    return fits;
  }

  const TableSections& table_;
  std::vector<std::string_view> words_;
  std::size_t variable_budget_;
  std::size_t text_budget_ = 0;
};

}  // namespace

Error damaged_table(std::string_view part) {
  return invalid(fmt::format("the DataTable is damaged in its {}", part));
}

Result<bool> read_table_cells(const TableSections& table, Batch& batch) {
  return CellReader(table).read(batch);
}

}  // namespace cuvee
