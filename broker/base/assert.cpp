#include "broker/base/assert.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

namespace cuvee {

void assertion_failed(std::string_view condition, std::string_view claim, std::string_view file,
                      int line) {
  fmt::print(stderr, "{}:{}: internal error: expected that {} ({})\n", file, line, claim,
             condition);
  std::abort();
}

}  // namespace cuvee
