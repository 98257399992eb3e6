#include "sim/kernel/zookeeper_client.h"

#include <algorithm>
#include <deque>

#include "broker/zookeeper/zookeeper_wire.h"

namespace cuvee::sim {
namespace {

class SimulatedZooKeeper final : public ZooKeeper {
 public:
  SimulatedZooKeeper(Runtime& runtime, ZkOptions options)
      : runtime_(runtime),
        options_(std::move(options)),
        timeout_(options_.session_timeout),
        scope_(runtime) {
    task_ = scope_.spawn(run());
  }

  void send(ZkRequest request, Handler handler) override {
    const bool is_valid = has_valid_paths(request);
    if (!is_valid || !connected_ || ended_) {
      const ZkCode unsent = ended_ ? ZkCode::session_expired : ZkCode::connection_loss;
      scope_.spawn(reject(std::move(handler), is_valid ? unsent : ZkCode::bad_arguments));
      return;
    }
    xid_ = xid_ % INT32_MAX + 1;
    write(encode_zk_request(xid_, request, options_.address.chroot));
    calls_.push_back({xid_, request.op,
                      request.watch ? add_chroot(options_.address.chroot, request.path) : "",
                      std::move(handler)});
  }

  void close() override {
    if (connected_) {
      send({.op = zk_op::close, .path = "/"}, [](const ZkReply&) {});
    } else {
      scope_.cancel(task_);
    }
    ended_ = true;
  }

  [[nodiscard]] std::int64_t session_id() const override { return handshake_.session_id; }
  [[nodiscard]] Duration negotiated_timeout() const override { return timeout_; }

 private:
  struct Call {
    std::int32_t xid;
    ZkOp op;
    std::string watched_path;
    Handler handler;
  };

  static Task<> reject(Handler handler, ZkCode code) {
    handler({.code = code});
    co_return;
  }

  [[nodiscard]] Duration silence_max() const { return timeout_ * 2 / 3; }

  Task<> run() {
    while (!ended_) {
      for (const Address& server : options_.address.servers) {
        if (!ended_ && co_await handshake(server)) {
          co_await converse();
        }
        stream_.reset();
      }
      if (!ended_) {
        co_await runtime_.sleep(timeout_ / 60);
      }
    }
    options_.on_event({.kind = ZkEvent::Kind::expired});
  }

  /// Says whether the server has accepted the session.
  Task<bool> handshake(Address server) {
    const Instant deadline = runtime_.now() + silence_max();
    Result<StreamPtr> stream = co_await runtime_.connect(std::move(server), deadline);
    if (!stream) {
      co_return false;
    }
    stream_ = *std::move(stream);
    handshake_.timeout_ms = static_cast<std::int32_t>(to_milliseconds(timeout_));
    write(encode_zk_handshake(handshake_, ZkSide::client));
    const Result<std::string> frame = co_await stream_->read_frame(zk_reply_size_max, deadline);
    const auto answer = frame ? decode_zk_handshake(*frame, ZkSide::server) : std::nullopt;
    if (!answer) {
      co_return false;
    }
    if (answer->timeout_ms <= 0) {
      ended_ = true;
      co_return false;
    }
    handshake_.session_id = answer->session_id;
    handshake_.password = answer->password;
    timeout_ = std::chrono::milliseconds(answer->timeout_ms);
    co_return !ended_;
  }

  Task<> converse() {
    if (watches_.size() > 0) {
      // The C client sets all the watches in one request, which its relay splits.
      ByteWriter request;
      request.text(encode_zk_set_watches(watches_, handshake_.last_zxid));
      ByteWriter pieces;
      std::ignore = ZkRequestSplitter().pass(request.view(), pieces);
      stream_->write(pieces.take());
      last_sent_ = runtime_.now();
    }
    connected_ = true;
    options_.on_event({.kind = ZkEvent::Kind::connected});
    for (Instant heard = runtime_.now(); runtime_.now() < heard + silence_max();) {
      if (runtime_.now() >= last_sent_ + timeout_ / 3) {
        write(encode_zk_request(zk_xid::ping, {.op = zk_op::ping}));
      }
      const Instant deadline = std::min(heard + silence_max(), last_sent_ + timeout_ / 3);
      const Result<std::string> frame = co_await stream_->read_frame(zk_reply_size_max, deadline);
      if (frame ? !receive(*frame) : frame.error().kind != Failure::timed_out) {
        break;
      }
      heard = frame ? runtime_.now() : heard;
    }
    connected_ = false;
    for (const Call& call : std::exchange(calls_, {})) {
      call.handler({.code = ZkCode::connection_loss});
    }
    if (!ended_) {
      options_.on_event({.kind = ZkEvent::Kind::disconnected});
    }
  }

  /// Handles one frame, and gives false if it is malformed.
  bool receive(std::string_view frame) {
    const std::optional<ZkReplyHeader> header = decode_zk_reply_header(frame);
    if (!header) {
      return false;
    }
    if (header->xid == zk_xid::event) {
      const std::optional<ZkEvent> event = decode_zk_event(frame);
      if (event && watches_.fire(*event)) {
        options_.on_event({event->kind, strip_chroot(options_.address.chroot, event->path)});
      }
      return event.has_value();
    }
    if (header->xid < 0) {
      return true;
    }
    if (calls_.empty() || calls_.front().xid != header->xid) {
      return false;
    }
    std::optional<ZkReply> reply = decode_zk_reply(frame, calls_.front().op);
    if (!reply) {
      return false;
    }
    handshake_.last_zxid = std::max(handshake_.last_zxid, header->zxid);
    complete(*std::move(reply));
    return true;
  }

  void complete(ZkReply reply) {
    const Call call = std::move(calls_.front());
    calls_.pop_front();
    if (!call.watched_path.empty()) {
      watches_.add(call.op, call.watched_path, reply.code);
    }
    reply.path = strip_chroot(options_.address.chroot, reply.path);
    for (ZkReply& step : reply.steps) {
      step.path = strip_chroot(options_.address.chroot, step.path);
    }
    call.handler(std::move(reply));
  }

  void write(std::string_view payload) {
    stream_->write_frame(payload);
    last_sent_ = runtime_.now();
  }

  Runtime& runtime_;
  ZkOptions options_;
  Duration timeout_;
  ZkHandshake handshake_;
  StreamPtr stream_;
  bool connected_ = false;
  bool ended_ = false;
  Instant last_sent_{};
  std::int32_t xid_ = 0;
  std::deque<Call> calls_;
  ZkWatches watches_;  ///< The paths include the chroot, as on the server.
  TaskId task_{};
  Scope scope_;
};

}  // namespace

std::unique_ptr<ZooKeeper> open_simulated_zookeeper(Runtime& runtime, ZkOptions options) {
  return std::make_unique<SimulatedZooKeeper>(runtime, std::move(options));
}

}  // namespace cuvee::sim
