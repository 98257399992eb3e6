#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "broker/scatter/server_link.h"

namespace cuvee {

/// As in Pinot, each start of a broker counts its ids from a random multiple of a billion.
[[nodiscard]] std::int64_t first_id(const Runtime& runtime, std::string_view purpose);

/// Bounds the second requests to one cluster, so that retries cannot double the load on servers
/// that fail because of their load. A light load never meets it.
class RetryBudget {
 public:
  void note_first_request() { add(share_of_first_requests); }
  /// Whether one more second request may go out.
  [[nodiscard]] bool spend(Instant now);

 private:
  static constexpr double saved_max = 200;
  static constexpr double gain_per_second = 50;
  static constexpr double share_of_first_requests = 0.2;

  void add(double requests);

  double saved_ = saved_max;
  Instant updated_;
};

/// All that a broker keeps about servers. It must outlive the tasks that use it.
class ServerPool {
 public:
  ServerPool(Runtime& runtime, LinkSettings settings);

  [[nodiscard]] Runtime& runtime() const { return runtime_; }
  /// The link stays valid while a request runs on it, and otherwise until the next call.
  [[nodiscard]] ServerLink& link(const ServerEndpoint& server);
  [[nodiscard]] RetryBudget& budget(const std::string& cluster) { return budgets_[cluster]; }
  [[nodiscard]] std::int64_t next_request_id() { return ++last_id_; }
  [[nodiscard]] std::map<ServerEndpoint, ServerLink>& links() { return links_; }

 private:
  Runtime& runtime_;
  LinkSettings settings_;
  std::int64_t last_id_;
  std::map<std::string, RetryBudget> budgets_;
  Instant cleared_;
  std::map<ServerEndpoint, ServerLink> links_;
};

}  // namespace cuvee
