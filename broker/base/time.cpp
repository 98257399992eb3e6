#include "broker/base/time.h"

#include <fmt/core.h>

namespace cuvee {

std::string to_string(Duration duration) {
  if (duration < 0s) {
    return "-" + to_string(-duration);
  }
  if (duration < 1s) {
    return fmt::format("{}ms", static_cast<double>(duration / 1us) / 1000);
  }
  if (duration < 1min) {
    return fmt::format("{}s", static_cast<double>(duration / 1ms) / 1000);
  }
  const bool hours = duration >= 1h;
  const Duration unit = hours ? Duration(1h) : Duration(1min);
  const Duration rest = duration % unit;
  return fmt::format("{}{}{}", duration / unit, hours ? 'h' : 'm',
                     rest < 1ms ? "" : to_string(rest));
}

}  // namespace cuvee
