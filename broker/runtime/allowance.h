#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "broker/runtime/world.h"

namespace cuvee {

/// The memory and the effort that a piece of work may use. A short query can ask for any amount, in
/// too many ways to check one by one, so this bound is the backstop for all of them. Neither count
/// depends on the machine.
struct Allowance {
  static constexpr std::size_t unbounded = std::size_t{1} << 60;

  /// The limit on bytes allocated and not yet freed. Shared libraries' allocations are not counted.
  std::size_t bytes = unbounded;
  /// The limit on the sum of the amounts given to spend_effort().
  std::size_t effort = unbounded;
  const StopFlag* stop = nullptr;
};

enum class Overrun : std::uint8_t { memory, effort, stopped };

/// Runs `work` on this thread, and unwinds it if it overruns the allowance. `work` must not
/// suspend, nor destroy a Json of thousands of elements, whose destructor allocates.
[[nodiscard]] std::optional<Overrun> run_within(const Allowance& allowance,
                                                const std::function<void()>& work);

/// Charges effort to the running allowance, and checks its stop flag and its memory. One unit is
/// about the cost of handling one byte. Outside run_within() this does nothing.
void spend_effort(std::size_t effort);
/// Copying and comparing go a word at a time, so this many such bytes cost one unit of effort.
inline constexpr std::size_t bulk_bytes_per_effort = 8;

}  // namespace cuvee
