#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "broker/routing/server.h"
#include "broker/routing/server_health.h"
#include "broker/runtime/runtime.h"
#include "broker/scatter/cancel_receipts.h"
#include "broker/wire/request.h"

namespace cuvee {

struct LinkSettings {
  std::string broker_id;
  /// Further requests to one server wait their turn.
  std::size_t in_flight_max = 256;
  std::size_t reply_size_max = std::size_t{512} << 20;
};

/// A broker's connections to one server, and what it knows of that server's health.
///
/// A reply holds up all that follow it on its connection, and names its request only in its last
/// bytes. So a request has a connection to itself if it asks for many rows, or while the load is
/// light. Further requests share a few pipelined connections. A connection is reset when it brings
/// a long reply that nobody waits for, and replaced when it falls silent: after an outage, TCP may
/// take minutes to send what it holds.
class ServerLink {
 public:
  ServerLink(Runtime& runtime, ServerEndpoint server, LinkSettings settings);
  ServerLink(const ServerLink&) = delete;
  ServerLink& operator=(const ServerLink&) = delete;
  ~ServerLink();

  /// Gives the reply, not yet decoded. The request's id must be unique; its broker id and timeout
  /// are set here. A request that is sent and not answered is cancelled on the server in the
  /// background, with a receipt in `receipts`.
  ///
  /// Fails with `refused` if there was no connection to be had, `reset` if it was lost, `invalid`
  /// if its reply cannot be read, `timed_out`, or `cancelled`.
  Task<Result<std::string>> ask(InstanceRequest request, Instant deadline,
                                std::shared_ptr<CancelReceipts> receipts = {});

  [[nodiscard]] ServerHealth& health() { return health_; }
  /// Whether to prefer other replicas of that table.
  [[nodiscard]] bool should_avoid(const std::string& table);
  /// Counts that segment's rows in the background, and tells health() how it went. Requires that a
  /// probe is due. The id must be unique.
  void probe(std::int64_t request_id, const std::string& table, const std::string& segment);
  [[nodiscard]] std::size_t in_flight() const { return in_flight_; }
  /// Whether it holds nothing, and has not been used since then.
  [[nodiscard]] bool is_unused_since(Instant time) const;

 private:
  struct Connection;
  class Exchange;

  std::shared_ptr<Connection> usable_connection(bool may_share);
  void retire(Connection& connection);
  void retire_if(bool (*is_due)(const Connection& connection, Instant now));
  void grant_turns();
  Task<> run(std::shared_ptr<Connection> connection);
  Task<Error> read_replies(Connection& connection);
  Task<> withdraw(std::unique_ptr<Exchange> exchange, Instant deadline,
                  std::shared_ptr<CancelReceipts> receipts, std::size_t receipt);
  Task<> insist(std::int64_t request_id, Instant deadline);
  Task<Result<int>> send_cancel(std::int64_t request_id, Instant deadline);
  Task<> run_probe(InstanceRequest request);
  /// Gives how long the server took to answer.
  Task<Result<Duration>> send_probe(InstanceRequest request);

  Runtime& runtime_;
  ServerEndpoint server_;
  LinkSettings settings_;
  ServerHealth health_;
  Instant last_used_;
  std::size_t in_flight_ = 0;
  std::size_t cancels_owed_ = 0;  ///< For requests that have given up their turn.
  std::list<Exchange*> queue_;    ///< Waiting for their turn; bounded by the running queries.
  std::vector<std::shared_ptr<Connection>> connections_;  ///< Retired connections are not here.
  Scope tasks_;
};

}  // namespace cuvee
