#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/base/result.h"
#include "broker/base/time.h"
#include "broker/runtime/event.h"
#include "sim/faults/roster.h"

namespace cuvee::sim {

// The overloads below would hide the one for durations.
using cuvee::to_string;

/// Each kind has a row in the table of grammar.h. `heal` stays last.
enum class FaultKind {
  partition,
  cut,
  isolate,
  refuse,
  delay,
  throttle,
  crash,
  stop,
  start,
  restart,
  pause,
  slow,
  fail,
  garble,
  offline,
  lag,
  expire,
  skew,
  heal,
};

/// One sentence of the fault language. Fields that its kind does not use keep their defaults.
struct Fault {
  FaultKind kind = FaultKind::heal;
  /// The node or group A. It is the cluster for `offline`, and empty for a `heal` of everything.
  std::string target;
  std::string peer;    ///< The other end B of a link, or the cluster of `expire`.
  Duration amount{0};  ///< The time of a `delay`, `slow`, `lag` or `skew`.
  Duration jitter{0};
  std::uint64_t bytes_per_second = 0;
  int code = 0;  ///< Pinot's error code for `fail`, or an HTTP status if `http` is set.
  bool http = false;
  std::string table;    ///< The table of `offline`, or the one after the word `table`.
  std::string segment;  ///< The segment of `offline`. Empty means every segment.
  std::optional<int> times;
  std::optional<Duration> duration;  ///< The time after the word `for`.

  bool operator==(const Fault&) const = default;
};

/// The moment that sets a fault off: "east/broker1 query.scatter", then optionally some text.
struct Trigger {
  std::string node;  ///< The node that marks the event, or a group of which any node may.
  EventKind event = {};
  std::string detail = {};  ///< Text that the event's `detail` in the trace must contain.

  bool operator==(const Trigger&) const = default;
};

struct FaultError {
  std::size_t offset = 0;  ///< Where the wrong word begins in the text.
  std::string message;
};

/// Parses a fault, and checks that its nodes exist and suit it. Tables are not checked.
[[nodiscard]] Result<Fault, FaultError> parse_fault(std::string_view text, const Roster& roster);
[[nodiscard]] Result<Trigger, FaultError> parse_trigger(std::string_view text,
                                                        const Roster& roster);
/// Writes the text that parse_fault() or parse_trigger() reads back.
[[nodiscard]] std::string to_string(const Fault& fault);
[[nodiscard]] std::string to_string(const Trigger& trigger);

/// The nodes of the fault's target that it can act on: for `slow west`, west's servers.
[[nodiscard]] Result<NodeSet> nodes_under(const Fault& fault, const Roster& roster);

}  // namespace cuvee::sim
