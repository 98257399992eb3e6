#include "broker/leaf/wall_clock.h"

#include "broker/compute/functions/functions.h"

namespace cuvee {

void show_in_zone(Batch& rows, DefaultZone zone) {
  for (Column& column : rows.columns) {
    if (zone.is_utc() || element_type(column.type()) != Type::timestamp) {
      continue;
    }
    Column shown(column.type());
    for (std::size_t row = 0; row < column.size(); ++row) {
      const Column::Range slots = column.slots(row);
      for (std::size_t slot = slots.begin; slot < slots.end; ++slot) {
        shown.append_integer(zone.to_wall_clock(column.integer(slot)));
      }
      if (is_array(column.type())) {
        shown.end_array();
      }
    }
    copy_nulls(column, shown);
    column = std::move(shown);
  }
}

}  // namespace cuvee
