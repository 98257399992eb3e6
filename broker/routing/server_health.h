#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "broker/base/time.h"

namespace cuvee {

/// A failure detector for one server, which tells whether the server is worth asking first.
///
/// A request without a usable reply proves nothing against its server, since the query may be heavy
/// or its timeout short. It only makes the server suspect, which a probe settles: a trivial query
/// on the same table. A server that is avoided is taken back when it answers a query or a probe.
/// Only queries set off probes, so an idle broker sends none.
class ServerHealth {
 public:
  static constexpr Duration probe_timeout = 3s;

  [[nodiscard]] bool should_avoid(const std::string& table, Instant now) const;
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] std::uint64_t failure_count() const { return failure_count_; }

  void note_answer(const std::string& table, Instant now);
  /// Notes a failure that no query can be the cause of, such as a refused connection.
  void note_failure(Instant now);
  /// A request that was made at `asked` has had no usable reply. True if that calls for a probe.
  [[nodiscard]] bool note_no_reply(const std::string& table, Instant asked, Instant now);

  [[nodiscard]] bool is_probe_due(Instant now) const { return !is_probing_ && now >= probe_at_; }
  void begin_probe() { is_probing_ = true; }
  /// `answer_time` is absent if the server did not answer the probe.
  void end_probe(const std::string& table, std::optional<Duration> answer_time, Instant now);

 private:
  /// A healthy server may well be silent for this long.
  static constexpr Duration ordinary_silence = 500ms;
  static constexpr Duration ordinary_answer_time = 1s;
  static constexpr Duration pause_min = 1s;
  static constexpr Duration pause_max = 8s;

  bool has_failed_ = false;
  /// Set while the whole server is suspect: the time since which it has owed an answer and given
  /// none.
  std::optional<Instant> silent_since_;
  /// A server can hang on one table, so answers on other tables do not clear these.
  std::set<std::string> stalled_tables_;
  std::optional<Instant> last_answer_;
  /// A server that needs longer for a probe would stall the same queries again.
  Duration answer_time_max_ = probe_timeout;
  std::uint64_t failure_count_ = 0;
  /// The pause before a probe. It grows while a server passes its probes and still fails its
  /// queries.
  Duration pause_ = pause_min;
  Instant probe_at_;
  /// Until this time, brief silence sets off no probe of a server that answers other requests.
  Instant table_probe_at_;
  bool is_probing_ = false;
};

}  // namespace cuvee
