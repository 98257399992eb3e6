#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "broker/runtime/world.h"

namespace cuvee {

/// What a piece of work may use. A short query can ask for any amount, in too many ways for each to
/// be foreseen, so this bound lies beneath them all. Neither count depends on the machine.
struct Allowance {
  static constexpr std::size_t unbounded = std::size_t{1} << 60;

  /// How much more it may have allocated than freed. What shared libraries take is not seen.
  std::size_t bytes = unbounded;
  /// See spend_effort().
  std::size_t effort = unbounded;
  const StopFlag* stop = nullptr;
};

enum class Overrun : std::uint8_t { memory, effort, stopped };

/// Runs `work` on this thread, and unwinds it if it overruns. It must not suspend, nor destroy
/// a Json of thousands of elements, whose destructor allocates.
[[nodiscard]] std::optional<Overrun> run_within(const Allowance& allowance,
                                                const std::function<void()>& work);

/// Counts about so many bytes handled, and looks at the stop flag and the memory. Without an
/// allowance it does nothing.
void spend_effort(std::size_t effort);
/// Bytes that are only copied or compared go a word at a time, so this many make one unit of effort.
inline constexpr std::size_t bulk_bytes_per_effort = 8;

}  // namespace cuvee
