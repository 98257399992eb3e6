#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace cuvee::sim {

/// What the checker has found behind one error of an answer. An error that names several servers
/// has a cause for each. A field that does not apply is empty.
struct Cause {
  enum class Kind {
    silent_server,
    unreachable_server,  ///< It refused or cut the connection.
    server_error,
    garbled_reply,
    short_timeout,  ///< The time left was too short for a healthy server's answer.
    request_queue,  ///< The broker had as many requests in flight to that server as it may.
    older_server,
    paused_broker,
    stopping_broker,
    cancel,
    silent_zookeeper,
    missing_table,
    changing_table,  ///< Its records were being written, and the broker had only some of them.
    disabled_table,
    planted_record,
    other_tenant,
    offline_segments,
    no_time_boundary,
    unlike_schemas,
    query_rate,
    limit,
    setting,        ///< An option or a config rules the query out.
    invalid_query,  ///< Nothing vouches for the query, so it may well be wrong.
    unread_query,   ///< The checker cannot tell which tables the query reads.
  };

  Kind kind;
  std::size_t error = 0;   ///< The error's place among the answer's exceptions.
  std::string fault = {};  ///< As a scenario writes it, such as "crash west/server1".
  std::string cluster = {};
  std::string server = {};  ///< A node's name, such as "west/server1".
  std::string table = {};
  std::vector<std::string> segments = {};
  std::string setting = {};  ///< The option, key or subject of a limit, a rate or a setting.

  /// Whether a request to `server` gave nothing, and no replica made up for that.
  [[nodiscard]] bool is_of_request() const { return !server.empty(); }

  bool operator==(const Cause&) const = default;
};

}  // namespace cuvee::sim
