#include "broker/live/zookeeper_relay.h"

#include <fmt/core.h>

#include "broker/base/big_endian.h"
#include "broker/zookeeper/zookeeper_wire.h"

namespace cuvee {
namespace {

constexpr std::size_t relay_backlog_max = 1 << 20;

Task<Status> write_paced(Stream& to, std::string bytes) {
  to.write(std::move(bytes));
  if (to.backlog() > relay_backlog_max) {
    CUVEE_CO_TRY(co_await to.flush());
  }
  co_return {};
}

/// Forwards whole frames of bounded size, since the C client would allocate for a frame of any
/// length. Frames that have arrived together are sent in one write.
Task<Error> pass_replies(Stream& server, Stream& client) {
  while (true) {
    CUVEE_CO_ASSIGN(const std::string first, co_await server.read_frame(zk_reply_size_max));
    ByteWriter batch;
    batch.text(first);
    // The next read reports a frame that is too long.
    for (auto next = server.take_frame(zk_reply_size_max); next && *next;
         next = server.take_frame(zk_reply_size_max)) {
      batch.text(**next);
    }
    CUVEE_CO_TRY(co_await write_paced(client, batch.take()));
  }
}

Task<> pass_requests(Stream& client, Stream& server) {
  ZkRequestSplitter splitter;
  while (true) {
    ByteWriter batch;
    const std::size_t used = splitter.pass(client.input(), batch);
    client.consume(used);
    const Status status =
        used > 0 ? co_await write_paced(server, batch.take()) : co_await client.fill();
    if (!status) {
      co_return;
    }
  }
}

}  // namespace

ZooKeeperRelay::ZooKeeperRelay(Runtime& runtime, Settings settings)
    : runtime_(runtime), settings_(std::move(settings)), scope_(runtime) {}

Result<Address> ZooKeeperRelay::open(Network& machine) {
  const Address loopback{"127.0.0.1", 0};
  const auto on_accept = [this, host = loopback.host](TransportPtr transport) {
    if (transport->remote == Address{host, expected_port_}) {
      // The client has one connection at a time, so it has given up on the previous one.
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
  const Error end = co_await pass_replies(*server, *client);
  if (end.kind == Failure::too_large && !std::exchange(has_warned_, true)) {
    runtime_.log(LogLevel::warning, "Cannot read ZooKeeper: " + end.message);
  }
  if (server->end() || end.kind == Failure::too_large) {
    settings_.on_server_gone();
  }
}

/// Returns null if the task is cancelled.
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
