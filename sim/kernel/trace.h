#pragma once

#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "broker/runtime/journal.h"
#include "broker/runtime/world.h"

namespace cuvee::sim {

struct TraceEvent {
  Instant time;
  std::string node;
  /// "log.info", "log.warning", "log.error", "node.start", "node.crash", or a mark's name.
  std::string name;
  std::string detail;
};

/// Everything that happened in a run. Logs and marks are kept; traffic is only written out.
class Trace final : public Journal {
 public:
  explicit Trace(const World& world) : world_(world) {}

  void log(std::string_view node, LogLevel level, std::string_view text) override;
  void mark(std::string_view node, std::string_view name, std::string_view detail) override;
  [[nodiscard]] bool takes_notes() const override { return note_taker_ != nullptr; }
  void note(std::string_view node, std::string_view name, std::string_view detail) override;
  void traffic(std::string_view node, std::string_view name, std::string_view peer,
               std::uint64_t connection, std::string_view bytes = {});

  /// Writes every later event to `output` as a line of JSON.
  void write_to(std::ostream& output) { output_ = &output; }
  /// The subscriber is called for each log line and mark, inside the node that made it. To act on
  /// that node, it must set an alarm.
  void subscribe(std::function<void(const TraceEvent&)> subscriber);
  /// Sends notes to `taker`, and keeps them out of the trace. An empty function turns them off.
  void give_notes_to(std::function<void(const TraceEvent&)> taker) {
    note_taker_ = std::move(taker);
  }
  /// Bounds memory where a run has no end: between `count` and twice as many are kept.
  void keep_latest(std::size_t count) { kept_max_ = count; }

  [[nodiscard]] const std::vector<TraceEvent>& events() const { return events_; }
  /// A hash of all events so far, with their times and bytes. Runs that agree in it are the same.
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  void add_to_digest(std::initializer_list<std::string_view> parts);

  const World& world_;
  std::ostream* output_ = nullptr;
  std::vector<std::function<void(const TraceEvent&)>> subscribers_;
  std::function<void(const TraceEvent&)> note_taker_;
  std::vector<TraceEvent> events_;
  std::size_t kept_max_ = SIZE_MAX;
  std::uint64_t digest_ = 0;
};

}  // namespace cuvee::sim
