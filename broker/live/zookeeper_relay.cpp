#include "broker/live/zookeeper_relay.h"

#include <fmt/core.h>

#include "broker/protocol/big_endian.h"
#include "broker/protocol/zookeeper_wire.h"

namespace cuvee {
namespace {

constexpr std::size_t relay_backlog_max = 1 << 20;

/// Passes whole frames, since the C client would make room for a frame of any length. Those that
/// have arrived together go on in one write.
Task<Error> pass_frames(Stream& from, Stream& to, ZkSide sender) {
  while (true) {
    CUVEE_CO_ASSIGN(std::optional<std::string> frame, co_await from.read_frame(zk_reply_size_max));
    ByteWriter batch;
    while (frame) {
      if (sender == ZkSide::server) {
        batch.text(*frame);
      } else {
        ZkRequestSplitter pieces(*frame);
        while (const std::optional<std::string> piece = pieces.next()) {
          batch.text(*piece);
          if (batch.size() > relay_backlog_max) {
            to.write(std::exchange(batch, {}).take());
            CUVEE_CO_TRY(co_await to.flush());
          }
        }
      }
      // The next read reports a frame that is too long.
      Result<std::optional<std::string>> next = from.take_frame(zk_reply_size_max);
      frame = next ? *std::move(next) : std::nullopt;
    }
    to.write(batch.take());
    if (to.backlog() > relay_backlog_max) {
      CUVEE_CO_TRY(co_await to.flush());
    }
  }
}

Task<> pass_requests(Stream& client, Stream& server) {
  co_await pass_frames(client, server, ZkSide::client);
}

}  // namespace

ZooKeeperRelay::ZooKeeperRelay(Runtime& runtime, Settings settings)
    : runtime_(runtime), settings_(std::move(settings)), scope_(runtime) {}

Result<Address> ZooKeeperRelay::open(Network& machine) {
  const Address loopback{"127.0.0.1", 0};
  const auto on_accept = [this, host = loopback.host](TransportPtr transport) {
    if (transport->remote == Address{host, expected_port_}) {
      // The client has one connection at a time, so it has given up on the last.
      scope_.cancel(current_);
      current_ = scope_.spawn(relay(std::make_unique<Stream>(runtime_, std::move(transport))));
    }
  };
  CUVEE_ASSIGN(listening_, machine.listen(loopback, on_accept));
  return listening_.address;
}

Task<> ZooKeeperRelay::relay(StreamPtr client) {
  const StreamPtr server = co_await dial_next_server();
  if (!server) {
    co_return;
  }
  Scope requests(runtime_);
  requests.spawn(pass_requests(*client, *server));
  const Error end = co_await pass_frames(*server, *client, ZkSide::server);
  if (end.kind == Failure::too_large && !std::exchange(has_warned_, true)) {
    runtime_.log(LogLevel::warning, "Cannot read ZooKeeper: " + end.message);
  }
  if (server->end() || end.kind == Failure::too_large) {
    settings_.on_server_gone();
  }
}

/// Null if cancelled.
Task<StreamPtr> ZooKeeperRelay::dial_next_server() {
  while (true) {
    const std::size_t index = dials_ % settings_.servers.size();
    if (index == 0 && dials_ > 0 && !co_await runtime_.sleep(settings_.round_pause)) {
      co_return nullptr;
    }
    ++dials_;
    Result<StreamPtr> server = co_await runtime_.connect(settings_.servers[index], never);
    if (server) {
      co_return *std::move(server);
    }
    if (server.error().kind == Failure::cancelled) {
      co_return nullptr;
    }
    if (!std::exchange(has_warned_, true)) {
      runtime_.log(LogLevel::warning,
                   fmt::format("Cannot reach ZooKeeper: {}", server.error().message));
    }
  }
}

}  // namespace cuvee
