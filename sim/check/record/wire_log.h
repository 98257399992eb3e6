#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/base/time.h"
#include "broker/data/query_error.h"
#include "broker/wire/claims.h"
#include "broker/wire/request.h"

namespace cuvee::sim::check {

/// The counters that a response must add up from its replies.
struct ReplyStats {
  std::int64_t segments = 0;
  std::int64_t docs_scanned = 0;
  std::int64_t total_docs = 0;
  std::int64_t segments_processed = 0;
  std::int64_t segments_matched = 0;

  ReplyStats& operator+=(const ReplyStats& more);
  bool operator==(const ReplyStats&) const = default;
};

/// The half of a hybrid table that a request reads: up to `value` if offline, else after it.
struct TimeBound {
  std::string column;
  std::string value;

  bool operator==(const TimeBound&) const = default;
};

/// One request to a server, and its reply.
struct Exchange {
  std::string cluster;
  std::string server;
  std::string table;
  std::vector<std::string> segments;  ///< Sorted.
  /// Set if the filter's last condition looks like a time boundary.
  std::optional<TimeBound> bound;
  /// In a multi-stage query, the number of the leaf that asks, a colon, and that leaf's table.
  std::string leaf = {};
  Instant sent;
  std::string id;  ///< The request's id, as the server knows it.
  Duration timeout{};
  std::int64_t request_id = 0;  ///< The number in `id`.
  /// The request as it was decoded, without its segments.
  std::shared_ptr<const InstanceRequest> request = {};

  Instant answered = never;
  ReplyStats stats;
  bool has_rows = false;
  std::vector<QueryError> errors;
  std::size_t reply_size = 0;
  std::size_t row_count = 0;
  bool is_cut_short = false;  ///< The server says that it has left groups out.
  Instant garbled = never;    ///< When a reply came that cannot be decoded, or is too large.
  ScanClaim scan;             ///< What the server has read for its reply.

  /// The table in `leaf`, without its database.
  [[nodiscard]] std::string leaf_table() const;
  /// Whether the server answered for every segment asked, without an error. A server of an upsert
  /// table may read more.
  [[nodiscard]] bool is_whole() const {
    return has_rows && errors.empty() &&
           static_cast<std::size_t>(stats.segments) >= segments.size();
  }
};

/// The name that an Intent has for the table of a broker's leaf.
[[nodiscard]] std::string table_of_leaf(std::string_view name);

/// "west" for "west/server1".
[[nodiscard]] inline std::string_view cluster_of(std::string_view node) {
  return node.substr(0, node.find('/'));
}

/// Describes a request and its reply in one line, for people.
[[nodiscard]] std::string describe(const Exchange& exchange);
[[nodiscard]] std::string describe(const ReplyStats& stats);

/// Rebuilds requests and replies from the bytes between brokers and servers.
class WireLog {
 public:
  void on_request_bytes(std::uint64_t connection, const std::string& broker,
                        const std::string& server, std::string_view bytes, Instant now);
  /// A frame of more than `size_max` bytes fails each request that waits on its connection.
  void limit_replies(std::uint64_t connection, std::size_t size_max) {
    channels_[connection].reply_size_max = size_max;
  }
  void on_reply_bytes(std::uint64_t connection, std::string_view bytes, Instant now);
  /// Keeps a server's claim until the reply that it is about arrives.
  void on_scan(const ScanClaim& scan) { scans_[scan.request_id] = scan; }

  /// The requests that a broker has sent for the query with that request id, in order. The
  /// reference lasts, and later requests appear in it.
  [[nodiscard]] const std::deque<Exchange>& exchanges(const std::string& broker,
                                                      const std::string& query_id);
  /// How many replies, to probes too, the broker has had from the server between the two times.
  [[nodiscard]] std::size_t count_replies(const std::string& broker, const std::string& server,
                                          Instant from, Instant until) const;

 private:
  struct Channel {
    std::string requests;  ///< Bytes of a frame that is not yet whole.
    std::string replies;
    std::map<std::int64_t, Exchange*> waiting;
    std::vector<Instant>* reply_times = nullptr;
    std::size_t reply_size_max = SIZE_MAX;
  };

  std::map<std::uint64_t, Channel> channels_;
  std::map<std::string, ScanClaim> scans_;
  std::map<std::pair<std::string, std::string>, std::deque<Exchange>> queries_;
  /// By broker and server.
  std::map<std::pair<std::string, std::string>, std::vector<Instant>> reply_times_;
};

}  // namespace cuvee::sim::check
