#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <utility>

namespace cuvee {

/// Seed 1, or CUVEE_TEST_SEED; `cases` times CUVEE_TEST_SCALE. Prints the seed.
rc::detail::TestParams property_parameters(int cases);
void expect_property_held(const rc::detail::TestResult& result);

/// Runs a RapidCheck property (a callable that uses RC_ASSERT) inside a TEST.
template <class Property>
void check_property(Property&& property, int cases = 100) {
  expect_property_held(rc::detail::checkTestable(
      std::forward<Property>(property), rc::detail::TestMetadata{}, property_parameters(cases)));
}

}  // namespace cuvee
