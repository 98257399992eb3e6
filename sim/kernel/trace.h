#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "broker/runtime/journal.h"
#include "broker/runtime/world.h"

namespace cuvee::sim {

/// An event with the time and the node at which it happened.
struct TraceEvent : Event {
  Instant time;
  std::string node;

  [[nodiscard]] bool is_log() const {
    return kind >= EventKind::log_error && kind <= EventKind::log_warning;
  }
  /// The second half of the kind's name, such as "retry", for people to read.
  [[nodiscard]] std::string verb() const {
    return std::string(event_name(kind).substr(event_name(kind).find('.') + 1));
  }
};

/// The event's fields as one line of text, as traces and reports show it.
[[nodiscard]] std::string detail_of(const Event& event);

/// The record of everything that happened in a run, in order. It is the Journal of every node, and
/// the checker, the report and the faults' triggers subscribe to it. Logs and marks are kept in
/// memory. Traffic only goes into the digest and the output.
class Trace final : public Journal {
 public:
  using Subscriber = std::function<void(const TraceEvent&)>;
  /// A subscriber is called for as long as its subscription is held.
  using Subscription = std::shared_ptr<Subscriber>;
  using NoteTaker = std::function<void(std::string_view node, const RequestNote&)>;
  using ClaimTaker = std::function<void(std::string_view node, const Claim&)>;

  explicit Trace(const World& world) : world_(world) {}

  void log(std::string_view node, LogLevel level, std::string_view text) override;
  void mark(std::string_view node, Event&& event) override;
  [[nodiscard]] bool takes_notes() const override { return note_taker_ != nullptr; }
  void note(std::string_view node, const RequestNote& note) override { note_taker_(node, note); }
  [[nodiscard]] bool takes_claims() const override { return claim_taker_ != nullptr; }
  void claim(std::string_view node, const Claim& claim) override { claim_taker_(node, claim); }
  void traffic(std::string_view node, std::string_view name, std::string_view peer,
               std::uint64_t connection, std::string_view bytes = {});

  /// Writes every later event to `output` as a line of JSON.
  void write_to(std::ostream& output) { output_ = &output; }
  /// The subscriber is called for each log line and mark, inside the node that made it. To act on
  /// that node, it must set an alarm.
  [[nodiscard]] Subscription subscribe(Subscriber subscriber);
  /// Sends notes to `taker`, and keeps them out of the trace. An empty function turns them off.
  void give_notes_to(NoteTaker taker) { note_taker_ = std::move(taker); }
  /// Sends claims to `taker`, and keeps them out of the trace. An empty function turns them off.
  void give_claims_to(ClaimTaker taker) { claim_taker_ = std::move(taker); }
  /// Bounds memory where a run has no end: between `count` and twice as many are kept.
  void keep_latest(std::size_t count) { kept_max_ = count; }

  [[nodiscard]] const std::vector<TraceEvent>& events() const { return events_; }
  /// A hash of all events so far, with their times and bytes. Runs that agree in it are the same.
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  void add_to_digest(std::initializer_list<std::string_view> parts);

  const World& world_;
  std::ostream* output_ = nullptr;
  std::vector<std::weak_ptr<Subscriber>> subscribers_;
  NoteTaker note_taker_;
  ClaimTaker claim_taker_;
  std::vector<TraceEvent> events_;
  std::size_t kept_max_ = SIZE_MAX;
  std::uint64_t digest_ = 0;
};

}  // namespace cuvee::sim
