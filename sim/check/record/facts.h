#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/time.h"
#include "broker/data/time_zone.h"
#include "sim/check/record/check_counts.h"

// What a harness tells the checker, and what it hears back. Nodes are named "east/broker1".
namespace cuvee::sim {

/// How long after the last fault every answer must be complete.
inline constexpr Duration recovery_time = 15s;

/// What a name in cuvee.remote_servers stands for.
struct ShardList {
  std::vector<std::string> clusters;
  std::vector<std::int64_t> weights;

  /// The position of the shard that owns a sharding key.
  [[nodiscard]] std::size_t owner_of(std::int64_t key) const;
};

/// The limits of docs/limits.md that a broker's config can change.
struct BrokerLimits {
  std::size_t retries = 3;
  std::size_t running_queries = 1024;
  std::size_t server_requests = 256;
  std::size_t reply_bytes = std::size_t{512} << 20;
  std::size_t query_bytes = std::size_t{1} << 30;
  std::int64_t join_rows = 1 << 20;
  std::int64_t window_rows = 1 << 20;
  std::int64_t response_rows = INT32_MAX;
};

struct BrokerFacts {
  std::string cluster;
  std::vector<std::string> remotes;
  Duration session_timeout = 30s;
  Duration query_timeout = 10s;
  bool null_handling = false;  ///< For a query that does not say.
  DefaultZone zone = {};       ///< The zone in which its answers show timestamps.
  std::vector<std::string> tags = {"DefaultTenant_BROKER"};  ///< As its own config has them.
  /// The instance id under which it joins, or empty. The tags stored for that id replace `tags`.
  std::string joins_as = {};
  /// The broker is registered, and a cancel stops every query that has its client id.
  bool cancels_all_duplicates = true;
  std::map<std::string, ShardList> shard_lists = {};
  std::map<std::string, std::string> macros = {};
  bool has_pinots_habits = false;
  bool limits_response_size = false;
  std::map<std::string, std::string> properties = {};  ///< Its own config, as it was written.
  bool has_multi_stage = true;
  BrokerLimits limits = {};
};

struct Topology {
  std::vector<std::string> clusters;
  std::map<std::string, BrokerFacts, std::less<>> brokers;
  /// The clusters whose servers take cancels.
  std::set<std::string, std::less<>> cancelling_clusters = {};
  /// The longest one-way latency of any link.
  Duration latency{};
  /// Each server's instance id, by its node's name. A server that is not listed has its name
  /// within its cluster as its id.
  std::map<std::string, std::string, std::less<>> server_ids = {};

  [[nodiscard]] std::string server_id(const std::string& node) const;
  [[nodiscard]] std::string server_node(const std::string& cluster, std::string_view id) const;

  /// The time within which a broker hears of a change in ZooKeeper, if there is no fault.
  [[nodiscard]] Duration news_time() const { return 500ms + latency * 20; }
};

/// One version of a segment's contents.
struct SegmentCopy {
  std::string cluster;
  std::string table;  ///< With its type, as in "shop.sales_OFFLINE".
  std::string segment;
  std::shared_ptr<const std::string> blob;
  std::string only;  ///< The server whose copy alone has changed; empty for a load or a refresh.
};

/// What a fault does, as far as that can cause an error.
enum class Symptom {
  none,
  silence,  ///< A link holds what is sent.
  refusal,  ///< A link resets its connections and refuses new ones.
  delay,    ///< A link is slower than usual.
  down,     ///< A node has crashed, is stopping, or is not yet ready again.
  pause,
  slowness,  ///< A server takes longer over requests.
  errors,    ///< A server answers with an error code.
  garbling,
  offline,  ///< A server has put replicas into the state ERROR.
  lag,
  expiry,  ///< Some node has lost its ZooKeeper session.
};

/// A fault in force: how far it excuses a late or stale answer, and what errors it can cause.
struct FaultEffect {
  enum class Kind {
    harmless,  ///< It holds no message up, as with a server that is slow or gives errors.
    outage,    ///< Messages to and from `nodes` may be lost: a broken link, or a node that is down.
    late,      ///< News reaches `nodes` later by `amount`: a lag, or a delay with its jitter.
    frozen,    ///< News may take any time to reach `nodes`: a pause or a throttle.
  };
  Kind kind = Kind::harmless;
  std::vector<std::string> nodes;
  Duration amount{};
  std::vector<std::string> peers = {};  ///< For links, the nodes at their other ends.
  Symptom symptom = Symptom::none;
  int code = 0;           ///< The error that it makes a server give.
  std::string text = {};  ///< As a scenario writes it.

  bool operator==(const FaultEffect&) const = default;
};

/// A query as the client sent it.
struct ClientQuery {
  std::string sql;
  std::string database;  ///< The header; empty if there is none.
  std::map<std::string, std::string> options;
  std::string model;               ///< The same question in SQLite's SQL; empty if there is none.
  std::string authorization = {};  ///< The header; empty if there is none.
  std::string node = {};           ///< The broker or controller to which it was sent.
  std::set<int> expected_errors = {};  ///< The codes that its step names.
  bool wants_error_status = false;     ///< It has the header Pinot-Use-Http-Status-For-Errors.
};

/// A client's HTTP request that is not a query.
struct ClientCall {
  std::string node;
  std::string method;
  std::string target;
  std::string database;  ///< The header; empty if there is none.
  std::string authorization = {};
};

struct ZnodeWrite {
  std::string cluster;
  std::string path;
  std::string data;
};

struct RecoveryQuery {
  std::string broker;
  ClientQuery question;
};

/// Something that should be gone, such as {"east/server1", "running requests", 2}.
struct Leftover {
  std::string place;
  std::string what;
  std::size_t count = 0;
};

/// The segments of one table that a query asks for.
struct WantedTable {
  std::string cluster;
  std::string table;
  std::vector<std::string> segments = {};
};

}  // namespace cuvee::sim
