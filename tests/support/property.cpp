#include "tests/support/property.h"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>
#include <string>

namespace cuvee {
namespace {

std::uint64_t number_from_environment(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : 1;
}

}  // namespace

rc::detail::TestParams property_parameters(int cases) {
  rc::detail::TestParams parameters;
  parameters.seed = number_from_environment("CUVEE_TEST_SEED");
  parameters.maxSuccess = cases * static_cast<int>(number_from_environment("CUVEE_TEST_SCALE"));
  fmt::print("{}: {} cases, CUVEE_TEST_SEED={}\n",
             testing::UnitTest::GetInstance()->current_test_info()->name(), parameters.maxSuccess,
             parameters.seed);
  return parameters;
}

void expect_property_held(const rc::detail::TestResult& result) {
  if (!result.is<rc::detail::SuccessResult>()) {
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    ADD_FAILURE() << message.str();
  }
}

}  // namespace cuvee
