#include "broker/live/zookeeper_client.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <deque>
#include <mutex>

#include "broker/live/live_network.h"
#include "broker/live/zookeeper_call.h"
#include "broker/live/zookeeper_relay.h"

namespace cuvee {
namespace {

/// The client handles one reply at a time. After this many, the rest of the world gets a turn.
constexpr int replies_in_a_row_max = 256;
/// The relay paces the attempts on real servers, so the client need hardly wait to dial it.
constexpr Duration redial_pause = 5ms;

/// The single-threaded library keeps some state for the whole process, and worlds may run side by
/// side. None of its calls that we make blocks.
[[nodiscard]] std::unique_lock<std::mutex> lock_zookeeper_library() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

std::uint16_t source_port_of(int descriptor) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

/// Returns those of the `wanted` events that can be handled without waiting.
int ready_events(int descriptor, int wanted) {
  pollfd poller{.fd = descriptor,
                .events = static_cast<short>(((wanted & ZOOKEEPER_READ) != 0 ? POLLIN : 0) |
                                             ((wanted & ZOOKEEPER_WRITE) != 0 ? POLLOUT : 0))};
  poll(&poller, 1, 0);
  const auto has = [&](int events) { return (poller.revents & (events | POLLHUP | POLLERR)) != 0; };
  return wanted & ((has(POLLIN) ? ZOOKEEPER_READ : 0) | (has(POLLOUT) ? ZOOKEEPER_WRITE : 0));
}

/// A handle of the C client, driven by the node's loop. The client runs only when its alarm rings,
/// so it freezes with its node. Its callbacks are queued, and delivered once it has returned.
class LiveZooKeeper final : public ZooKeeper {
 public:
  LiveZooKeeper(LiveWorld& world, Runtime& runtime, ZkOptions options)
      : runtime_(runtime),
        options_(std::move(options)),
        watched_(world.io()),
        alarm_([this] { take_turn(); }),
        relay_(runtime, {.servers = options_.address.servers,
                         .round_pause = options_.session_timeout / 60,
                         .on_server_gone = [this] { on_server_gone(); }}) {
    if (const Status opened = open(world); !opened) {
      // This handle never connects, so its owner will open another in time.
      runtime_.log(LogLevel::error, opened.error().message);
    }
  }

  ~LiveZooKeeper() override { close_handle(SHUT_RDWR); }

  void send(ZkRequest request, Handler handler) override {
    auto done = [this, handler = std::move(handler)](ZkReply reply) {
      reports_.emplace_back(
          [handler, reply = std::move(reply)]() mutable { handler(std::move(reply)); });
    };
    if (!has_valid_paths(request)) {
      done({.code = ZkCode::bad_arguments});
    } else if (!connected_) {
      done({.code = ended_ ? ZkCode::session_expired : ZkCode::connection_loss});
    } else {
      stop_watching();
      const auto lock = lock_zookeeper_library();
      submit_zookeeper_call(handle_, std::move(request), std::move(done));
      // When it cannot write, the client closes its socket and tells nobody.
      on_state(zoo_state(handle_));
    }
    wake();
  }

  void close() override {
    awaits_goodbye_ = connected_;
    close_handle(connected_ ? SHUT_RD : SHUT_RDWR);
    if (!awaits_goodbye_) {
      end();
    }
    wake();
  }

  [[nodiscard]] std::int64_t session_id() const override { return session_id_; }
  [[nodiscard]] Duration negotiated_timeout() const override { return timeout_; }

 private:
  Status open(LiveWorld& world) {
    CUVEE_ASSIGN(const Address relay, relay_.open(world.network()));
    const auto lock = lock_zookeeper_library();
    zoo_set_debug_level(ZooLogLevel{});
    handle_ = zookeeper_init((to_string(relay) + options_.address.chroot).c_str(), on_watch,
                             static_cast<int>(to_milliseconds(options_.session_timeout)), nullptr,
                             this, ZOO_NO_LOG_CLIENTENV);
    if (handle_ == nullptr) {
      return invalid(
          fmt::format("cannot make a client for ZooKeeper at {}", to_string(options_.address)));
    }
    zoo_set_servers_resolution_delay(handle_, -1);
    wake();
    return {};
  }

  /// zookeeper_close() sends a close request, and blocks for the answer. Shutting the socket for
  /// reading avoids the wait, and shutting it both ways avoids the request too.
  void close_handle(int shut) {
    stop_watching();
    if (handle_ != nullptr) {
      const auto lock = lock_zookeeper_library();
      if (std::exchange(connected_, false)) {
        shutdown(descriptor_, shut);
      }
      zookeeper_close(std::exchange(handle_, nullptr));
    }
  }

  static void on_watch(zhandle_t*, int type, int state, const char* path, void* context) {
    auto& self = *static_cast<LiveZooKeeper*>(context);
    if (type == ZOO_SESSION_EVENT) {
      self.on_state(state);
    } else if (type >= ZOO_CREATED_EVENT && type <= ZOO_CHILD_EVENT) {
      self.report({ZkEvent::Kind{type}, *path != '\0' ? path : "/"});
    }
  }

  void on_state(int state) {
    const bool connected = state == ZOO_CONNECTED_STATE && handle_ != nullptr;
    if (state == ZOO_EXPIRED_SESSION_STATE || state == ZOO_AUTH_FAILED_STATE) {
      end();
    } else if (std::exchange(connected_, connected) != connected) {
      if (connected) {
        session_id_ = zoo_client_id(handle_)->client_id;
        timeout_ = std::chrono::milliseconds(zoo_recv_timeout(handle_));
      }
      report({.kind = connected ? ZkEvent::Kind::connected : ZkEvent::Kind::disconnected});
    }
  }

  void on_server_gone() {
    if (awaits_goodbye_) {
      end();
      wake();
    }
  }

  void end() {
    connected_ = false;
    if (!std::exchange(ended_, true)) {
      report({.kind = ZkEvent::Kind::expired});
    }
  }

  void report(ZkEvent event) {
    reports_.emplace_back([this, event = std::move(event)] { options_.on_event(event); });
  }

  void wake() { runtime_.set_alarm(alarm_, runtime_.now()); }

  void take_turn() {
    stop_watching();
    if (handle_ != nullptr && !ended_) {
      runtime_.set_alarm(alarm_, runtime_.now() + drive());
    }
    for (const auto& report : std::exchange(reports_, {})) {
      report();
    }
  }

  /// Lets the client do all that it can, and returns how long it may then be left alone.
  Duration drive() {
    const auto lock = lock_zookeeper_library();
    for (int turn = 0; turn < replies_in_a_row_max; ++turn) {
      int wanted = 0;
      timeval timeout{};
      // After an error, the client may have closed the descriptor.
      if (zookeeper_interest(handle_, &descriptor_, &wanted, &timeout) != ZOK || descriptor_ < 0) {
        return redial_pause;
      }
      if (!connected_) {
        keep_from_child_processes(descriptor_);
        relay_.expect(source_port_of(descriptor_));
      }
      const int ready = ready_events(descriptor_, wanted);
      if (ready == 0) {
        watch(wanted);
        return std::chrono::seconds(timeout.tv_sec) + std::chrono::microseconds(timeout.tv_usec);
      }
      zookeeper_process(handle_, ready);
    }
    return 0s;
  }

  void watch(int wanted) {
    using Descriptor = boost::asio::posix::stream_descriptor;
    boost::system::error_code failure;
    std::ignore = watched_.assign(descriptor_, failure);
    const auto on_ready = [weak = std::weak_ptr(self_)](const boost::system::error_code& error) {
      if (const auto self = weak.lock(); self && !error) {
        (*self)->wake();
      }
    };
    if ((wanted & ZOOKEEPER_READ) != 0) {
      watched_.async_wait(Descriptor::wait_read, on_ready);
    }
    if ((wanted & ZOOKEEPER_WRITE) != 0) {
      watched_.async_wait(Descriptor::wait_write, on_ready);
    }
  }

  /// Any call into the client may close its socket, and open another with the same number.
  void stop_watching() {
    if (watched_.is_open()) {
      watched_.release();
    }
  }

  Runtime& runtime_;
  ZkOptions options_;
  zhandle_t* handle_ = nullptr;
  int descriptor_ = -1;  ///< This is sure to be the client's socket only while `connected_`.
  bool connected_ = false;
  bool awaits_goodbye_ = false;
  bool ended_ = false;
  std::int64_t session_id_ = 0;
  Duration timeout_{};
  std::deque<std::function<void()>> reports_;
  boost::asio::posix::stream_descriptor watched_;
  CallbackAlarm alarm_;
  ZooKeeperRelay relay_;
  /// A completed wait can outlive this object, so it holds a weak pointer to it.
  std::shared_ptr<LiveZooKeeper*> self_ = std::make_shared<LiveZooKeeper*>(this);
};

}  // namespace

ZooKeeperOpener live_zookeeper_opener(LiveWorld& world) {
  return [&world](Runtime& runtime, ZkOptions options) -> std::unique_ptr<ZooKeeper> {
    return std::make_unique<LiveZooKeeper>(world, runtime, std::move(options));
  };
}

}  // namespace cuvee
