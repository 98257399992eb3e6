#include "sim/check/model/model_table.h"

#include <cmath>

#include "broker/data/json_cell.h"

namespace cuvee::sim::check {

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
