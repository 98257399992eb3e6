#pragma once

#include <deque>
#include <optional>
#include <string>

#include "sim/kernel/links.h"

namespace cuvee::sim {

/// One connection under the conditions of its link. This decorator of a Transport gives link faults
/// their effect: it queues the bytes of each direction, and delays, throttles, holds or resets
/// them. It outlives the node's end of the connection while that node's last bytes are in flight.
class Link final : private Transport::Receiver {
 public:
  Link(Links& links, TransportPtr far_end, Connection connection, Direction near);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// Gives the transport that the node uses. Call it only once.
  [[nodiscard]] TransportPtr make_near_end();
  void conditions_changed();
  [[nodiscard]] const Connection& connection() const { return connection_; }

 private:
  class NearEnd;

  /// Bytes in flight, or the end of the stream.
  struct Chunk {
    Instant due;
    std::string bytes;
    std::optional<Error> end;
  };

  /// One direction of the connection.
  struct Lane {
    Lane(Link& link, Direction lane_direction);
    Direction direction;
    const std::string& from;
    const std::string& to;
    Path& path;
    /// The chunks that wait behind a throttle, each due from when it was written. They take turns
    /// on the path one by one, so that connections share its rate as TCP's do.
    std::deque<Chunk> waiting;
    Instant turn_ends;
    std::deque<Chunk> chunks;
    std::size_t size = 0;  ///< The bytes in both queues.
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
  void enqueue(Lane& lane, Instant sent, Chunk chunk);
  void arm(Lane& lane);
  void advance(Lane& lane);
  void deliver(Lane& lane, Chunk chunk);
  void break_both_ends(const Error& reason);
  void pass_on_back_pressure();
  void retire_if_done();

  Links& links_;
  Connection connection_;
  TransportPtr far_end_;  ///< Null once the node's close or reset has reached the far end.
  NearEnd* near_end_ = nullptr;
  Transport::Receiver* receiver_ = nullptr;
  std::optional<Error> unheard_end_;  ///< The link broke before a receiver was attached.
  bool receiving_ = true;
  Lane outward_;
  Lane inward_;
  CallbackAlarm retire_;
};

}  // namespace cuvee::sim
