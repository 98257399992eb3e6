#include "sim/check/model/sqlite_cells.h"

#include <sqlite3.h>

#include "broker/base/big_endian.h"

namespace cuvee::sim::check {
namespace {

constexpr std::string_view range_mark = "range:";
constexpr std::string_view list_mark = "cells:";

/// Reads the bytes after the mark, if the value is a BLOB that begins with it.
std::optional<ByteReader> open_marked(sqlite3_value* value, std::string_view mark) {
  if (sqlite3_value_type(value) != SQLITE_BLOB) {
    return std::nullopt;
  }
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
  ByteReader reader({bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))});
  return reader.raw(mark.size()) == mark ? std::optional(reader) : std::nullopt;
}

void give_blob(sqlite3_context* result, const ByteWriter& writer) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast.
  sqlite3_result_blob64(result, writer.view().data(), writer.size(), SQLITE_TRANSIENT);
}

}  // namespace

ModelCell read_cell(sqlite3_value* value) {
  if (std::optional<ByteReader> range = open_marked(value, range_mark)) {
    return ModelRange{range->float64(), range->float64()};
  }
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
      return {};
    case SQLITE_INTEGER:
      return static_cast<std::int64_t>(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    default:
      const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
      const auto size = static_cast<std::size_t>(sqlite3_value_bytes(value));
      return size == 0 ? std::string() : std::string(text, size);
  }
}

void give_cell(sqlite3_context* result, const ModelCell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    sqlite3_result_int64(result, *integer);
  } else if (const auto* real = std::get_if<double>(&cell)) {
    sqlite3_result_double(result, *real);
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast.
    sqlite3_result_text64(result, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } else if (const auto* range = std::get_if<ModelRange>(&cell)) {
    ByteWriter writer;
    writer.raw(range_mark);
    writer.float64(range->low);
    writer.float64(range->high);
    give_blob(result, writer);
  }
}

std::vector<ModelCell> read_cells(sqlite3_value* value) {
  std::optional<ByteReader> list = open_marked(value, list_mark);
  if (!list) {
    return {read_cell(value)};
  }
  std::vector<ModelCell> cells;
  while (!list->rest().empty()) {
    ModelCell& cell = cells.emplace_back();
    if (const int kind = list->int8(); kind == SQLITE_INTEGER) {
      cell = list->int64();
    } else if (kind == SQLITE_FLOAT) {
      cell = list->float64();
    } else if (kind == SQLITE_TEXT) {
      cell = std::string(list->text());
    }
  }
  return cells;
}

void give_cells(sqlite3_context* result, const std::deque<ModelCell>& cells) {
  ByteWriter writer;
  writer.raw(list_mark);
  for (const ModelCell& cell : cells) {
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
      writer.int8(SQLITE_INTEGER);
      writer.int64(*integer);
    } else if (const auto* real = std::get_if<double>(&cell)) {
      writer.int8(SQLITE_FLOAT);
      writer.float64(*real);
    } else if (const auto* text = std::get_if<std::string>(&cell)) {
      writer.int8(SQLITE_TEXT);
      writer.text(*text);
    } else {
      writer.int8(SQLITE_NULL);
    }
  }
  give_blob(result, writer);
}

}  // namespace cuvee::sim::check
