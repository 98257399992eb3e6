#include "broker/zookeeper/zookeeper_session.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/containers.h"
#include "broker/base/probe.h"

namespace cuvee {
namespace {

/// A handle hides its pings, so the session asks for itself. At six heartbeats a timeout, a break
/// of two thirds of the timeout leaves a sixth in which to connect again.
constexpr int heartbeats_per_timeout = 6;
/// However long the timeout, an upsert table cannot wait longer to learn that its routes are
/// current.
constexpr Duration heartbeat_interval_max = 5s;
/// The first handle is given little time, so that one silent server does not hold up a start.
constexpr Duration connect_timeout_min = 2s;
/// Past this, TCP resends a SYN too seldom to notice a heal in good time.
constexpr Duration connect_timeout_max = 20s;
/// A server drops a client whose list of watches is over its size limit. Only a new session helps.
constexpr int fruitless_connections_max = 4;
constexpr Duration goodbye_wait_max = 1s;

}  // namespace

ZkSession::ZkSession(Runtime& runtime, Settings settings)
    : runtime_(runtime),
      settings_(std::move(settings)),
      connect_timeout_(connect_timeout_min),
      alarm_([this] { on_alarm(); }) {
  CUVEE_ASSERT(!settings_.address.servers.empty(), "an ensemble has a server");
  CUVEE_ASSERT(runtime_.open_zookeeper(), "the runtime has a ZooKeeper client");
  open_handle();
}

Task<ZkReply> ZkSession::call(ZkRequest request, Instant deadline) {
  std::vector<ZkRequest> requests;
  requests.push_back(std::move(request));
  std::vector<ZkReply> replies = co_await call_all(std::move(requests), deadline);
  co_return std::move(replies.front());
}

Task<std::vector<ZkReply>> ZkSession::call_all(std::vector<ZkRequest> requests, Instant deadline) {
  struct Batch {
    std::vector<std::optional<ZkReply>> replies;
    std::size_t answered = 0;
  };
  const auto batch = std::make_shared<Batch>();
  batch->replies.resize(requests.size());
  std::size_t sent = 0;
  std::uint64_t handle = 0;
  ZkCode unanswered = ZkCode::session_expired;
  while (batch->answered < requests.size() && !closed_ &&
         (sent == 0 || handle == handles_dropped_)) {
    handle = handles_dropped_;
    for (; sent < requests.size() && has_room(); ++sent) {
      send(std::move(requests[sent]), [batch, index = sent](ZkReply reply) {
        batch->replies[index] = std::move(reply);
        ++batch->answered;
      });
    }
    if (const Wake wake = co_await progress_.wait(deadline); wake != Wake::notified) {
      unanswered = wake == Wake::cancelled ? ZkCode::cancelled : ZkCode::timed_out;
      break;
    }
  }
  co_return transformed(batch->replies, [&](std::optional<ZkReply>& reply) {
    return std::move(reply).value_or(ZkReply{.code = unanswered});
  });
}

Task<> ZkSession::keep_in_sync() {
  if (!std::exchange(wants_syncs_, true) && handle_) {
    arm();
  }
  while (!has_synced_ && !closed_ && co_await progress_.wait() == Wake::notified) {
  }
}

Task<> ZkSession::close() {
  if (std::exchange(closed_, true)) {
    co_return;
  }
  if (std::exchange(connected_, false)) {
    handle_->close();
    const Instant deadline = runtime_.now() + goodbye_wait_max;
    while (handle_ && co_await changed_.wait(deadline) == Wake::notified) {
    }
  }
  drop_handle();
}

void ZkSession::send(ZkRequest request, ZooKeeper::Handler handler) {
  CUVEE_ASSERT(has_room(), "a caller with a queue of its own waits for room");
  transmit(std::move(request), std::move(handler));
}

void ZkSession::transmit(ZkRequest request, ZooKeeper::Handler handler) {
  ++in_flight_;
  const Instant sent = runtime_.now();
  const bool is_sync = request.op == ZkOp::sync;
  handle_->send(
      std::move(request), [this, sent, is_sync, handler = std::move(handler)](ZkReply reply) {
        const bool was_full = in_flight_-- == settings_.in_flight_max;
        if (is_from_server(reply.code)) {
          if (is_sync || !wants_syncs_) {
            last_reply_ = sent;
            has_synced_ = wants_syncs_;
          }
          fruitless_connections_ = 0;
          give_up_at_ = runtime_.now() + settings_.timeout;
        } else if (reply.code == ZkCode::connection_loss || reply.code == ZkCode::session_expired) {
          connected_ = false;  // The event follows; until then nothing more should be sent.
        }
        handler(std::move(reply));
        progress_.notify();
        for (std::size_t index = 0; was_full && has_room() && index < observers_.size(); ++index) {
          observers_[index]->on_room();
        }
      });
}

void ZkSession::open_handle() {
  // Clients spread over the servers, and each new handle begins with the next.
  ZkAddress address = settings_.address;
  const std::uint64_t first =
      (stable_hash(runtime_.name()) % address.servers.size() + handles_dropped_) %
      address.servers.size();
  std::ranges::rotate(address.servers,
                      address.servers.begin() + static_cast<std::ptrdiff_t>(first));
  give_up_at_ = runtime_.now() + connect_timeout_;
  connect_timeout_ = std::min(connect_timeout_ * 2, connect_timeout_max);
  handle_ = runtime_.open_zookeeper()(
      runtime_, {.address = std::move(address),
                 .session_timeout = settings_.timeout,
                 .on_event = [this](const ZkEvent& event) { on_event(event); }});
  arm();
}

void ZkSession::drop_handle() {
  handle_.reset();
  alarm_.clear();
  ++handles_dropped_;
  connected_ = expired_ = awaits_heartbeat_ = false;
  in_flight_ = 0;
  fruitless_connections_ = 0;
  if (std::exchange(id_, 0) != 0) {
    announce({.kind = ZkEvent::Kind::expired});
  }
  changed_.notify();
  progress_.notify();
}

void ZkSession::on_event(const ZkEvent& event) {
  switch (event.kind) {
    case ZkEvent::Kind::connected:
      if (closed_) {
        return;
      }
      connected_ = true;
      ++fruitless_connections_;
      if (std::exchange(id_, handle_->session_id()) == 0) {
        connect_timeout_ = connect_timeout_min;
        give_up_at_ = runtime_.now() + settings_.timeout;
        runtime_.mark({EventKind::zookeeper_session, to_string(settings_.address)});
      }
      send_heartbeat();
      break;
    case ZkEvent::Kind::disconnected:
      CUVEE_PROBE("zookeeper.disconnected");
      connected_ = false;
      if (fruitless_connections_ >= fruitless_connections_max) {
        give_up_at_ = runtime_.now();
      }
      break;
    case ZkEvent::Kind::expired:
      // Observers hear of it once the handle is dropped, which cannot be done from here.
      connected_ = false;
      expired_ = true;
      give_up_at_ = runtime_.now();
      arm();
      return;
    default:
      announce(event);
      return;
  }
  arm();
  announce(event);
  changed_.notify();
  progress_.notify();
}

void ZkSession::announce(const ZkEvent& event) {
  for (Observer* observer : observers_) {
    observer->on_event(event);
  }
}

void ZkSession::send_heartbeat() {
  awaits_heartbeat_ = true;
  transmit({.op = wants_syncs_ ? ZkOp::sync : ZkOp::exists, .path = "/"},
           [this](const ZkReply& reply) {
             // After a failure the next heartbeat waits for the next connection, so that none can
             // spin.
             awaits_heartbeat_ = !is_from_server(reply.code);
             heartbeat_ended_ = runtime_.now();
             arm();
           });
}

Instant ZkSession::heartbeat_due() const {
  if (!connected_ || awaits_heartbeat_) {
    return never;
  }
  if (!last_reply_ || wants_syncs_ != has_synced_) {
    return Instant{};
  }
  const Duration interval =
      std::min(std::min(settings_.timeout, handle_->negotiated_timeout()) / heartbeats_per_timeout,
               heartbeat_interval_max);
  // Reads wait behind a sync, so slow ones must not follow each other without a gap.
  return std::max(*last_reply_ + interval,
                  wants_syncs_ ? heartbeat_ended_ + interval / 5 : Instant{});
}

void ZkSession::arm() { runtime_.set_alarm(alarm_, std::min(give_up_at_, heartbeat_due())); }

void ZkSession::on_alarm() {
  if (runtime_.now() < give_up_at_) {
    if (runtime_.now() >= heartbeat_due()) {
      send_heartbeat();
    }
    arm();
    return;
  }
  if (id_ != 0 && !closed_) {
    if (expired_) {
      CUVEE_PROBE("zookeeper.session_expired");
    } else {
      CUVEE_PROBE("zookeeper.session_abandoned");
    }
    const std::string address = to_string(settings_.address);
    runtime_.mark({EventKind::zookeeper_session_lost, address});
    runtime_.log(LogLevel::warning,
                 fmt::format("ZooKeeper at {} {}; starting a new session", address,
                             expired_ ? "has expired the session" : "does not answer"));
  }
  drop_handle();
  if (!closed_) {
    open_handle();
  }
}

}  // namespace cuvee
