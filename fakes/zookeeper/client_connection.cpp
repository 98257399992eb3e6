#include "fakes/zookeeper/client_connection.h"

#include "broker/base/probe.h"

namespace cuvee::fakes {
namespace {

constexpr Duration handshake_wait_max = 60s;
/// A client that goes past one of these limits is dropped.
constexpr std::size_t unanswered_calls_max = 10'000;
constexpr std::size_t connection_watches_max = 1'000'000;
/// The fake controller makes each change in one multi, be it to delete all of a table's segments.
constexpr std::size_t multi_size_max = std::size_t{64} << 20;
/// Past this many unsent bytes no more calls are read.
constexpr std::size_t reply_backlog_max = 4 << 20;

/// Whether the call is the leader's to settle, so that a follower answers it only once it has
/// caught up.
bool goes_through_leader(const ZkCall& call) {
  const ZkOp op = call.request.op;
  return call.is_supported &&
         (op == ZkOp::create || op == zk_op::create_with_stat || op == ZkOp::remove ||
          op == ZkOp::set || op == ZkOp::check || op == ZkOp::multi || op == ZkOp::sync);
}

}  // namespace

ClientConnection::ClientConnection(Runtime& runtime, EnsembleState& state, std::size_t member,
                                   PortConnectionPtr connection)
    : runtime_(runtime), state_(state), member_(member), connection_(std::move(connection)) {}

Task<> ClientConnection::serve() {
  if (!co_await shake_hands()) {
    co_return;
  }
  Scope reader(runtime_);
  reader.spawn(read_calls());
  while (!dropped_ && co_await woken_.wait(state_.next_change_for(client())) != Wake::cancelled) {
    advance();
  }
}

Task<bool> ClientConnection::shake_hands() {
  const Result<std::string> frame =
      co_await connection_->read_frame(zk_request_size_max, runtime_.now() + handshake_wait_max);
  const auto handshake = frame ? decode_zk_handshake(*frame, ZkSide::client) : std::nullopt;
  // A client that has seen more than we have must try another server.
  if (!handshake || !state_.quorum().serves(member_) ||
      handshake->last_zxid > state_.tree().zxid()) {
    co_return false;
  }
  const ZkHandshake answer = state_.admit(*handshake, *this);
  connection_->write_frame(encode_zk_handshake(answer, ZkSide::server));
  session_ = answer.session_id;
  co_return session_ != 0;
}

Task<> ClientConnection::read_calls() {
  while (waiting_.size() + written_.size() < unanswered_calls_max &&
         watches_.size() < connection_watches_max) {
    if (connection_->stream().backlog() > reply_backlog_max && !co_await connection_->flush()) {
      break;
    }
    const Result<std::string> frame = co_await connection_->read_frame(multi_size_max);
    std::optional<ZkCall> call = frame ? decode_zk_call(*frame) : std::nullopt;
    if (!call || dropped_ ||
        (frame->size() > zk_request_size_max && call->request.op != ZkOp::multi)) {
      break;
    }
    state_.touch(session_);
    if (call->request.op == zk_op::ping) {
      send_reply(*call, {}, state_.view_of(client()));
    } else {
      waiting_.push_back(*std::move(call));
      advance();
    }
  }
  drop();
}

void ClientConnection::advance() {
  while (!dropped_) {
    const ZkTree& view = state_.view_of(client());
    if (!written_.empty() && written_.front().zxid <= view.zxid()) {
      send_reply(written_.front().call, written_.front().reply, view);
      written_.pop_front();
    } else if (!waiting_.empty() && goes_through_leader(waiting_.front())) {
      ZkCall& call = waiting_.front();
      ZkReply reply = call.request.op == ZkOp::sync ? ZkReply{.path = call.request.path}
                                                    : state_.commit(call.request, session_);
      written_.push_back({std::move(call), std::move(reply), state_.tree().zxid()});
      waiting_.pop_front();
    } else if (!waiting_.empty() && written_.empty()) {
      answer_at_once(waiting_.front(), view);
      waiting_.pop_front();
    } else {
      send_events();
      return;
    }
  }
}

void ClientConnection::answer_at_once(const ZkCall& call, const ZkTree& view) {
  const ZkRequest& request = call.request;
  ZkReply reply;
  if (!call.is_supported) {
    reply.code = ZkCode::unimplemented;
  } else if (request.op == zk_op::set_watches) {
    restore_watches(call, view);
  } else if (request.op == zk_op::close) {
    state_.end_session(session_);
  } else {
    reply = view.read(request);
    if (request.watch) {
      watches_.add(request.op, request.path, reply.code);
    }
  }
  send_reply(call, reply, view);
}

void ClientConnection::restore_watches(const ZkCall& call, const ZkTree& view) {
  const auto restore = [&](const ZkWatches::Paths& paths, ZkWatches::Paths& kept,
                           std::int64_t ZkStat::* changed_at, ZkEvent::Kind change) {
    for (const std::string& path : paths) {
      const ZkTree::Node* node = view.find(path);
      if (node != nullptr && node->stat.*changed_at <= call.last_zxid) {
        kept.insert(path);
      } else {
        CUVEE_PROBE("ensemble.watch_fired_on_return");
        events_.push_back({node ? change : ZkEvent::Kind::deleted, path});
      }
    }
  };
  restore(call.watches.data, watches_.data, &ZkStat::mzxid, ZkEvent::Kind::data_changed);
  for (const std::string& path : call.watches.missing) {
    if (view.find(path) != nullptr) {
      events_.push_back({ZkEvent::Kind::created, path});
    } else {
      watches_.missing.insert(path);
    }
  }
  restore(call.watches.children, watches_.children, &ZkStat::pzxid,
          ZkEvent::Kind::children_changed);
}

void ClientConnection::on_changes(const std::vector<ZkEvent>& events) {
  for (const ZkEvent& event : events) {
    if (watches_.fire(event)) {
      events_.push_back(event);
    }
  }
  if (!events_.empty() || !written_.empty()) {
    wake();
  }
}

void ClientConnection::drop() {
  dropped_ = true;
  watches_ = {};
  wake();
}

void ClientConnection::send_events() {
  for (const ZkEvent& event : std::exchange(events_, {})) {
    connection_->write_frame(encode_zk_event(event));
  }
}

void ClientConnection::send_reply(const ZkCall& call, const ZkReply& reply, const ZkTree& view) {
  send_events();
  connection_->write_frame(encode_zk_reply({call.xid, view.zxid()}, call.request, reply));
}

}  // namespace cuvee::fakes
