#include "sim/kernel/link.h"

#include <algorithm>

namespace cuvee::sim {
namespace {

/// About when Linux stops resending and breaks the connection.
constexpr Duration resend_time_max = 15min;
/// The bytes that a sender can have in flight before it is held back, as socket buffers would.
constexpr std::size_t window_size = 4 << 20;
/// A throttled write arrives in pieces of this size.
constexpr std::size_t throttled_piece_size = 16 << 10;

Error connection_reset() { return {Failure::reset, "Connection reset"}; }

}  // namespace

class Link::NearEnd final : public Transport {
 public:
  explicit NearEnd(Link& link) : link_(link) {
    local = link.far_end_->local;
    remote = link.far_end_->remote;
    peer = link.outward_.to;
  }
  ~NearEnd() override {
    link_.near_end_ = nullptr;
    link_.receiver_ = nullptr;
    link_.end(link_.outward_, {Failure::closed, "Connection closed"});
    link_.retire_if_done();
  }

  void attach(Receiver& receiver) override {
    link_.receiver_ = &receiver;
    link_.arm(link_.inward_);
    if (link_.unheard_end_) {
      receiver.on_end(*link_.unheard_end_);
    }
  }
  void send(std::string bytes) override { link_.send(link_.outward_, std::move(bytes)); }
  [[nodiscard]] std::size_t backlog() const override {
    const std::size_t beyond_window = std::max(link_.outward_.size, window_size) - window_size;
    return beyond_window + (link_.far_end_ ? link_.far_end_->backlog() : 0);
  }
  void set_receiving(bool receiving) override {
    link_.receiving_ = receiving;
    link_.pass_on_back_pressure();
  }
  void reset() override {
    link_.receiver_ = nullptr;
    link_.end(link_.outward_, connection_reset());
  }

 private:
  Link& link_;
};

Link::Lane::Lane(Link& link, Direction lane_direction)
    : direction(lane_direction),
      from(direction == Direction::to_callee ? link.connection_.caller : link.connection_.callee),
      to(direction == Direction::to_callee ? link.connection_.callee : link.connection_.caller),
      path(link.links_.path(from, to)),
      alarm([&link, this] { link.advance(*this); }),
      turn_alarm([&link, this] { link.take_turn(*this); }) {}

Link::Link(Links& links, TransportPtr far_end, Connection connection, Direction near)
    : links_(links),
      connection_(std::move(connection)),
      far_end_(std::move(far_end)),
      outward_(*this, near),
      inward_(*this, near == Direction::to_callee ? Direction::to_caller : Direction::to_callee),
      retire_([this] {
        if (links_.tap_ != nullptr) {
          links_.tap_->on_closed(connection_);
        }
        links_.links_.erase(std::uint64_t{connection_.id});
      }) {
  links_.trace_.traffic(connection_.caller, "net.connect", connection_.callee, connection_.id);
  far_end_->attach(*this);
}

Link::~Link() {
  CUVEE_ASSERT(near_end_ == nullptr, "nodes are destroyed before their links");
  far_end_.reset();
}

TransportPtr Link::make_near_end() {
  auto near_end = std::make_unique<NearEnd>(*this);
  near_end_ = near_end.get();
  return near_end;
}

void Link::conditions_changed() {
  if (outward_.path.condition.refused || inward_.path.condition.refused) {
    break_both_ends(connection_reset());
    return;
  }
  for (Lane* lane : {&outward_, &inward_}) {
    // Once a delay or a throttle is lifted, the bytes that it held back need wait no longer.
    const LinkCondition& condition = lane->path.condition;
    if (condition.bytes_per_second == 0) {
      const Instant latest = links_.world_.now() + condition.latency + condition.jitter;
      for (Chunk& chunk : lane->chunks) {
        chunk.due = std::min(chunk.due, latest);
      }
      lane->turn_ends = {};
      take_turn(*lane);
    }
    arm(*lane);
  }
}

void Link::on_bytes(std::string_view bytes) {
  send(inward_, std::string(bytes));
  pass_on_back_pressure();
}

void Link::on_sent() {
  if (receiver_ != nullptr) {
    receiver_->on_sent();
  }
}

void Link::on_end(Error reason) { end(inward_, std::move(reason)); }

void Link::send(Lane& lane, std::string bytes) {
  if (lane.ended) {
    return;
  }
  links_.trace_.traffic(lane.from, "net.send", lane.to, connection_.id, bytes);
  if (links_.tap_ != nullptr) {
    links_.tap_->on_sent(connection_, lane.direction, bytes);
  }
  Path& path = lane.path;
  const Instant now = links_.world_.now();
  lane.size += bytes.size();
  if (path.condition.bytes_per_second > 0) {
    for (std::size_t at = 0; at < bytes.size(); at += throttled_piece_size) {
      lane.waiting.push_back({.due = now, .bytes = bytes.substr(at, throttled_piece_size)});
    }
    take_turn(lane);
    return;
  }
  if (bytes.size() > 1 && path.random.percent(path.condition.split_percent)) {
    const std::size_t cut = 1 + path.random.below(bytes.size() - 1);
    enqueue(lane, now, {.bytes = bytes.substr(0, cut)});
    enqueue(lane, now + 1us, {.bytes = bytes.substr(cut)});
    return;
  }
  enqueue(lane, now, {.bytes = std::move(bytes)});
}

void Link::end(Lane& lane, Error reason) {
  if (!std::exchange(lane.ended, true)) {
    lane.waiting.push_back({.due = links_.world_.now(), .end = std::move(reason)});
    take_turn(lane);
  }
}

void Link::take_turn(Lane& lane) {
  const Instant now = links_.world_.now();
  Path& path = lane.path;
  while (!lane.waiting.empty() && lane.turn_ends <= now) {
    Chunk chunk = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    Instant sent = now;
    if (const std::uint64_t rate = path.condition.bytes_per_second; rate > 0 && !chunk.end) {
      path.busy_until = std::max(path.busy_until, chunk.due) +
                        Duration(chunk.bytes.size() * Duration(1s).count() / rate);
      sent = lane.turn_ends = path.busy_until;
    }
    enqueue(lane, sent, std::move(chunk));
  }
  if (!lane.waiting.empty()) {
    links_.loop_.set(lane.turn_alarm, lane.turn_ends);
  }
}

void Link::enqueue(Lane& lane, Instant sent, Chunk chunk) {
  const LinkCondition& condition = lane.path.condition;
  chunk.due = sent + condition.latency + lane.path.random.between(0s, condition.jitter);
  lane.chunks.push_back(std::move(chunk));
  if (lane.chunks.size() == 1) {
    arm(lane);
  }
}

void Link::arm(Lane& lane) {
  const Instant now = links_.world_.now();
  if (lane.chunks.empty()) {
    lane.alarm.clear();
  } else if (lane.path.condition.silent) {
    lane.held_since = lane.held_since.value_or(now);
    links_.loop_.set(lane.alarm, *lane.held_since + resend_time_max);
  } else {
    lane.held_since.reset();
    links_.loop_.set(lane.alarm, std::max(now, lane.chunks.front().due));
  }
}

void Link::advance(Lane& lane) {
  if (lane.path.condition.silent) {
    break_both_ends({Failure::reset, "Connection timed out"});
    return;
  }
  if (&lane == &inward_ && receiver_ == nullptr && !outward_.ended) {
    return;  // No receiver is attached yet.
  }
  Chunk chunk = std::move(lane.chunks.front());
  lane.chunks.pop_front();
  lane.size -= chunk.bytes.size();
  arm(lane);
  deliver(lane, std::move(chunk));
}

void Link::deliver(Lane& lane, Chunk chunk) {
  const bool outward = &lane == &outward_;
  if (chunk.end) {
    const bool closed = chunk.end->kind == Failure::closed;
    links_.trace_.traffic(lane.to, closed ? "net.close" : "net.reset", lane.from, connection_.id);
    if (outward) {
      if (!closed) {
        far_end_->reset();
      }
      // The far end has heard that nobody reads, so it sends no more.
      inward_.waiting.clear();
      far_end_.reset();
      retire_if_done();
    } else if (receiver_ != nullptr) {
      receiver_->on_end(std::move(*chunk.end));
    }
    return;
  }
  if (!outward && receiver_ == nullptr) {
    return;
  }
  links_.trace_.traffic(lane.to, "net.receive", lane.from, connection_.id, chunk.bytes);
  if (links_.tap_ != nullptr) {
    links_.tap_->on_delivered(connection_, lane.direction, chunk.bytes);
  }
  if (outward) {
    far_end_->send(std::move(chunk.bytes));
    on_sent();
  } else {
    receiver_->on_bytes(chunk.bytes);
    pass_on_back_pressure();
  }
}

void Link::break_both_ends(const Error& reason) {
  if (!far_end_) {
    return;
  }
  links_.trace_.traffic(outward_.from, "net.reset", outward_.to, connection_.id);
  // A receiver is told of the stream's end only once.
  const bool told = inward_.ended && inward_.waiting.empty() && inward_.chunks.empty();
  for (Lane* lane : {&outward_, &inward_}) {
    lane->waiting.clear();
    lane->chunks.clear();
    lane->size = 0;
    lane->ended = true;
    lane->alarm.clear();
  }
  far_end_->reset();
  far_end_.reset();
  if (receiver_ != nullptr) {
    told ? receiver_->on_sent() : receiver_->on_end(reason);
  } else if (near_end_ != nullptr) {
    unheard_end_ = reason;
  }
  retire_if_done();
}

void Link::pass_on_back_pressure() {
  if (far_end_) {
    far_end_->set_receiving(receiving_ && inward_.size < window_size);
  }
}

void Link::retire_if_done() {
  if (near_end_ == nullptr && !far_end_) {
    links_.loop_.set(retire_, links_.world_.now());
  }
}

}  // namespace cuvee::sim
