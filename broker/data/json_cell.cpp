#include "broker/data/json_cell.h"

#include <fmt/format.h>
#include <unicode/utf16.h>

#include <charconv>
#include <cmath>

#include "broker/base/utf8.h"
#include "broker/runtime/allowance.h"

namespace cuvee {

namespace {

constexpr std::size_t integer_text_max = 20;

char* write_json_integer(char* room, std::int64_t number) {
  return std::to_chars(room, room + integer_text_max, number).ptr;
}

bool is_plain_in_json(char byte) {
  return static_cast<signed char>(byte) >= ' ' && byte != '"' && byte != '\\';
}

/// The loop has no early exit, so the compiler takes many bytes at a time.
bool is_all_plain_in_json(std::string_view text) {
  unsigned char others = 0;
  for (const char byte : text) {
    others |= is_plain_in_json(byte) ? 0 : 1;
  }
  return others == 0;
}

/// Appends the first character of `text`, escaped if need be, and returns its length in bytes.
std::size_t append_json_character(OutputBuffer& out, std::string_view text) {
  constexpr std::string_view raw = "\"\\\b\t\n\f\r";
  const CodePoint point = first_code_point(text);
  if (point.size == 0) {
    out.append("\uFFFD");
    return 1;
  }
  if (const std::size_t at = raw.find(text[0]); at != std::string_view::npos) {
    out.append('\\');
    out.append("\"\\btnfr"[at]);
  } else if (point.size == 1) {
    out.append(fmt::format("\\u{:04X}", static_cast<unsigned>(point.value)));
  } else if (point.size == 4) {
    out.append(fmt::format("\\u{:04X}\\u{:04X}", +U16_LEAD(point.value), +U16_TRAIL(point.value)));
  } else {
    out.append(text.substr(0, point.size));
  }
  return point.size;
}

void append_json_value(OutputBuffer& out, const Value& value) {
  const Type type = value.type();
  if (value.is_null()) {
    out.append("null");
  } else if (is_array(type)) {
    char separator = '[';
    for (const Value& element : value.elements()) {
      out.append(std::exchange(separator, ','));
      append_json_value(out, element);
    }
    out.append(value.elements().empty() ? "[]" : "]");
  } else if (type == Type::object) {
    out.append(value.as_text());
  } else if (storage_of(type) != Storage::text && type != Type::timestamp &&
             std::isfinite(value.to_double())) {
    out.append(to_string(value));
  } else {
    append_json_string(out, to_string(value));
  }
}

/// Writes the cells of one column, which must outlive it.
class JsonCells {
 public:
  explicit JsonCells(const Column& column)
      : column_(column),
        type_(element_type(column.type())),
        is_plain_text_((type_ == Type::string || type_ == Type::json) &&
                       is_all_plain_in_json(column.characters())) {}

  /// The separator and a common cell share one reservation, which saves a check of the capacity.
  [[gnu::always_inline]] void append_row(OutputBuffer& out, char separator, std::size_t row) const {
    if (column_.is_null(row) || type_ == Type::unknown) {
      out.append(separator);
      out.append("null");
    } else if (is_array(column_.type())) {
      out.append(separator);
      append_array(out, column_.slots(row));
    } else {
      append_slot(out, separator, row);
    }
  }

 private:
  [[gnu::noinline]] void append_array(OutputBuffer& out, Column::Range slots) const {
    for (std::size_t slot = slots.begin; slot < slots.end; ++slot) {
      append_slot(out, slot == slots.begin ? '[' : ',', slot);
    }
    out.append(slots.begin == slots.end ? "[]" : "]");
  }

  [[gnu::always_inline]] void append_slot(OutputBuffer& out, char separator,
                                          std::size_t slot) const {
    const auto room = [&](std::size_t size) {
      return std::fill_n(out.room(1 + size), 1, separator);
    };
    if (type_ == Type::int32 || type_ == Type::int64) {
      out.keep(write_json_integer(room(integer_text_max), column_.integer(slot)));
    } else if (is_plain_text_) {
      const std::string_view text = column_.text(slot);
      char* quote = room(text.size() + 2);
      char* end = copy_text(text, quote + 1);
      *quote = *end = '"';
      out.keep(end + 1);
    } else if (type_ == Type::float64 && std::isfinite(column_.real(slot))) {
      out.keep(write_double(room(real_text_max), column_.real(slot)));
    } else if (type_ == Type::string || type_ == Type::json) {
      out.append(separator);
      append_json_string(out, column_.text(slot));
    } else {
      out.append(separator);
      append_json_value(out, column_.element(slot));
    }
  }

  const Column& column_;
  Type type_;
  bool is_plain_text_;
};

}  // namespace

void append_json_string(OutputBuffer& out, std::string_view text) {
  out.append('"');
  while (!text.empty()) {
    const std::string_view plain(text.begin(), std::ranges::find_if_not(text, is_plain_in_json));
    out.append(plain);
    text.remove_prefix(plain.size());
    if (!text.empty()) {
      text.remove_prefix(append_json_character(out, text));
    }
  }
  out.append('"');
}

void append_json_integer(OutputBuffer& out, std::int64_t number) {
  out.keep(write_json_integer(out.room(integer_text_max), number));
}

void append_json_rows(OutputBuffer& out, const Batch& rows) {
  const std::vector<JsonCells> columns(rows.columns.begin(), rows.columns.end());
  // Most cells are no longer as text than they are in memory. The extra bytes are for what follows
  // the rows.
  std::size_t size = out.size() + 4096;
  for (const Column& column : rows.columns) {
    size += column.byte_size() + 2 * column.size();
  }
  out.reserve(size);
  out.append('[');
  for (std::size_t row = 0, count = rows.row_count(); row < count; ++row) {
    if (row > 0) {
      out.append(',');
    }
    spend_effort(columns.size());
    char separator = '[';
    for (const JsonCells& column : columns) {
      column.append_row(out, std::exchange(separator, ','), row);
    }
    out.append(']');
  }
  out.append(']');
}

std::string to_json_text(const Value& value) {
  OutputBuffer out;
  append_json_value(out, value);
  return out.take();
}

}  // namespace cuvee
