#include "sim/format/mistake.h"

#include <fmt/core.h>

namespace cuvee::sim {

std::string to_string(const Mistake& mistake) {
  const Place& place = mistake.place;
  if (place.line == 0) {
    return fmt::format("{}{}{}", place.file, place.file.empty() ? "" : ": ", mistake.message);
  }
  return fmt::format("{}:{}:{}: {}", place.file, place.line, place.column, mistake.message);
}

}  // namespace cuvee::sim
