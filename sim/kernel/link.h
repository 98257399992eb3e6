#pragma once

#include <deque>
#include <optional>
#include <string>

#include "sim/kernel/links.h"

namespace cuvee::sim {

/// One connection under its link's conditions: the decorator that gives link faults their effect.
/// It outlives the node's end for as long as that node's last bytes are on their way.
class Link final : private Transport::Receiver {
 public:
  Link(Links& links, TransportPtr far_end, Connection connection, Direction near);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// Once only.
  [[nodiscard]] TransportPtr make_near_end();
  void conditions_changed();
  [[nodiscard]] const Connection& connection() const { return connection_; }

 private:
  class NearEnd;

  struct Parcel {
    Instant due;
    std::string bytes;
    std::optional<Error> end;
  };

  struct Lane {
    Lane(Link& link, Direction lane_direction);
    Direction direction;
    const std::string& from;
    const std::string& to;
    Path& path;
    /// Behind a throttle, and due from when they were written. They take their turns on the path
    /// one by one, so that connections share its rate as TCP's do.
    std::deque<Parcel> waiting;
    Instant turn_ends;
    std::deque<Parcel> parcels;
    std::size_t size = 0;  ///< Of both queues.
    bool ended = false;
    std::optional<Instant> held_since;
    CallbackAlarm alarm;
    CallbackAlarm turn_alarm;
  };

  void on_bytes(std::string_view bytes) override;
  void on_sent() override;
  void on_end(Error reason) override;

  void send(Lane& lane, std::string bytes);
  void end(Lane& lane, Error reason);
  void take_turn(Lane& lane);
  void enqueue(Lane& lane, Instant sent, Parcel parcel);
  void arm(Lane& lane);
  void advance(Lane& lane);
  void deliver(Lane& lane, Parcel parcel);
  void break_both_ends(const Error& reason);
  void pass_on_back_pressure();
  void retire_if_done();

  Links& links_;
  Connection connection_;
  TransportPtr far_end_;  ///< Null once our close or reset has arrived there.
  NearEnd* near_end_ = nullptr;
  Transport::Receiver* receiver_ = nullptr;
  std::optional<Error> unheard_end_;  ///< The link broke before a receiver was attached.
  bool receiving_ = true;
  Lane outward_;
  Lane inward_;
  CallbackAlarm retire_;
};

}  // namespace cuvee::sim
