#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "broker/wire/request.h"

// What brokers and servers say of their own work, where the bytes between them do not show it. A
// node makes claims only if its journal takes them, and the checker verifies each before it relies
// on it.
namespace cuvee {

/// Segments of one physical table that a broker asks no server for, since none of their rows can
/// match `filter`.
struct Pruning {
  std::string cluster;
  std::string table;
  Expression filter;                  ///< As a server would take it, or the literal false.
  std::vector<std::string> segments;  ///< Sorted.
};

/// A broker has prepared the requests of one leaf of a query's plan.
struct LeafClaim {
  std::int64_t query_id = 0;
  std::size_t leaf = 0;
  std::string table;  ///< The table's name, or a call such as "cluster(world, orders)".
  std::vector<Pruning> prunings = {};
  /// The clusters that a sharding key has spared. Their segments are among the pruned.
  std::vector<std::string> spared_shards = {};
};

/// A broker has added a server's reply to the input of a leaf.
struct MergeClaim {
  std::int64_t query_id = 0;
  std::size_t leaf = 0;
  std::int64_t request_id = 0;
};

/// A server has chosen the segments for a request.
struct ScanClaim {
  struct Segment {
    std::string name;
    std::int64_t crc = 0;  ///< The checksum of the server's own copy.
    std::vector<std::string> partition_ids = {};
  };

  std::string request_id;  ///< `<brokerId>_<requestId>`.
  std::vector<Segment> read = {};
  /// The server's other segments of an upsert or dedup table, whose keys still hide rows.
  std::vector<Segment> held = {};
};

struct Claim : std::variant<LeafClaim, MergeClaim, ScanClaim> {
  using variant::variant;
};

}  // namespace cuvee
