#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdint>
#include <utility>

namespace cuvee {

/// For generators that make their own draws. A neighbouring seed is no simpler, so it is not
/// shrunk.
[[nodiscard]] std::uint64_t any_seed();

void expect_property_holds(const rc::detail::Property& property, int cases);

/// Runs a RapidCheck property (a callable that uses RC_ASSERT) inside a TEST, and prints its seed:
/// 1, or CUVEE_TEST_SEED. CUVEE_TEST_SCALE multiplies `cases`.
template <class Property>
void check_property(Property&& property, int cases = 100) {
  expect_property_holds(rc::detail::toProperty(std::forward<Property>(property)), cases);
}

}  // namespace cuvee
