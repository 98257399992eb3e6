#include "tests/support/property.h"

#include <fmt/core.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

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

std::uint64_t any_seed() {
  return *rc::gen::noShrink(
      rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(0, 1'000'000'000'000)));
}

void expect_property_holds(const rc::detail::Property& property, int cases) {
  rc::detail::TestParams parameters;
  parameters.seed = number_from_environment("CUVEE_TEST_SEED");
  parameters.maxSuccess = cases * static_cast<int>(number_from_environment("CUVEE_TEST_SCALE"));
  fmt::print("{}: {} cases, CUVEE_TEST_SEED={}\n",
             testing::UnitTest::GetInstance()->current_test_info()->name(), parameters.maxSuccess,
             parameters.seed);
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result =
      rc::detail::checkProperty(property, {}, parameters, silent, {});
  if (!result.is<rc::detail::SuccessResult>()) {
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    ADD_FAILURE() << message.str();
  }
}

}  // namespace cuvee
