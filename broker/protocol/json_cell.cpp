#include "broker/protocol/json_cell.h"

#include <fmt/format.h>

#include <cmath>

#include "broker/protocol/utf8.h"

namespace cuvee {

namespace {

/// Appends the character with which `text` begins, and gives its bytes.
std::size_t append_json_character(std::string& out, std::string_view text) {
  constexpr std::string_view raw = "\"\\\b\t\n\f\r";
  const CodePoint point = first_code_point(text);
  if (point.size == 0) {
    append_code_point(out, 0xFFFD);
    return 1;
  }
  if (const std::size_t at = raw.find(text[0]); at != std::string_view::npos) {
    out += {'\\', "\"\\btnfr"[at]};
  } else if (point.size == 1) {
    out += fmt::format("\\u{:04X}", static_cast<unsigned>(point.value));
  } else if (point.size == 4) {
    const unsigned above = point.value - 0x10000;
    out += fmt::format("\\u{:04X}\\u{:04X}", 0xD800 + (above >> 10), 0xDC00 + (above & 0x3FF));
  } else {
    out += text.substr(0, point.size);
  }
  return point.size;
}

void append_json_slot(std::string& out, Type type, const Column& column, std::size_t slot) {
  if (type == Type::int32 || type == Type::int64) {
    const fmt::format_int digits(column.integer(slot));
    out.append(digits.data(), digits.size());
  } else if (type == Type::object) {
    out += column.text(slot);
  } else if (type == Type::string || type == Type::json) {
    append_json_string(out, column.text(slot));
  } else if (type == Type::float64 && std::isfinite(column.real(slot))) {
    out += format_double(column.real(slot));
  } else if (type == Type::boolean ||
             (column.storage() == Storage::real && std::isfinite(column.real(slot)))) {
    out += to_string(column.element(slot));
  } else {
    append_json_string(out, to_string(column.element(slot)));
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    std::size_t plain = 0;
    while (plain < text.size() && static_cast<signed char>(text[plain]) >= ' ' &&
           text[plain] != '"' && text[plain] != '\\') {
      ++plain;
    }
    out.append(text.substr(0, plain));
    text.remove_prefix(plain);
    if (!text.empty()) {
      text.remove_prefix(append_json_character(out, text));
    }
  }
  out += '"';
}

void append_json_cell(std::string& out, const Column& column, std::size_t row) {
  if (column.is_null(row) || column.type() == Type::unknown) {
    out += "null";
  } else if (!is_array(column.type())) {
    append_json_slot(out, column.type(), column, row);
  } else {
    out += '[';
    const Column::Range range = column.slots(row);
    for (std::size_t slot = range.begin; slot < range.end; ++slot) {
      out += slot == range.begin ? "" : ",";
      append_json_slot(out, element_type(column.type()), column, slot);
    }
    out += ']';
  }
}

std::string to_json_text(const Value& value) {
  std::string out;
  append_json_cell(out, Column::repeat(value, 1), 0);
  return out;
}

}  // namespace cuvee
