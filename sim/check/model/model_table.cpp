#include "sim/check/model/model_table.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "broker/data/json_cell.h"

namespace cuvee::sim::check {
namespace {

struct KeyedRow {
  ModelTable::Part* part = nullptr;
  std::size_t row = 0;

  [[nodiscard]] Value cell(const std::string& name) const {
    const Segment& content = *part->content;
    const std::optional<std::size_t> place = content.rows.find(name);
    if (!place) {
      return {};
    }
    const Column& column = content.rows.columns[*place];
    return column.is_null(row) ? content.schema.fields[*place].default_null_value()
                               : column.value(row);
  }

  [[nodiscard]] auto arrival() const {
    return std::tuple(part->pushed_ms, part->segment.size(), part->segment, row);
  }
};

}  // namespace

void hide_superseded_rows(std::span<ModelTable::Part* const> parts,
                          std::span<const std::string> primary_key, const TableConfig& config) {
  std::map<std::vector<std::string>, std::vector<KeyedRow>> versions;
  for (ModelTable::Part* part : parts) {
    part->hidden.assign(part->content->rows.row_count(), true);
    for (KeyedRow row{part}; row.row < part->hidden.size(); ++row.row) {
      std::vector<std::string> key;
      key.reserve(primary_key.size());
      for (const std::string& name : primary_key) {
        key.push_back(to_string(row.cell(name)));
      }
      versions[key].push_back(row);
    }
  }
  const auto loses = [&](const KeyedRow& left, const KeyedRow& right) {
    if (!config.is_upsert) {
      return left.arrival() > right.arrival();
    }
    const int order =
        compare(left.cell(config.comparison_column), right.cell(config.comparison_column));
    return order == 0 ? left.arrival() < right.arrival() : order < 0;
  };
  for (const auto& [key, rows] : versions) {
    const KeyedRow winner = std::ranges::max(rows, loses);
    winner.part->hidden[winner.row] = winner.cell(config.delete_column) == Value::boolean(true);
  }
}

std::optional<double> number_in(const ModelCell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    return static_cast<double>(*integer);
  }
  const auto* real = std::get_if<double>(&cell);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

ModelCell to_model_cell(const Value& value) {
  if (value.is_null()) {
    return {};
  }
  if (is_array(value.type())) {
    return to_json_text(value);
  }
  if (storage_of(value.type()) == Storage::integer) {
    return value.as_integer();
  }
  if (is_numeric(value.type())) {
    const double real = value.to_double();
    return std::isnan(real) ? ModelCell() : ModelCell(real);
  }
  return value.type() == Type::bytes ? to_hex(value.as_text()) : value.as_text();
}

}  // namespace cuvee::sim::check
