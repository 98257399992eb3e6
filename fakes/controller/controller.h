#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "broker/runtime/address.h"
#include "broker/runtime/program.h"
#include "broker/runtime/runtime.h"

namespace cuvee::fakes {

struct ControllerSettings {
  std::string cluster;  ///< The Helix cluster's name, which is the root of its znodes.
  std::vector<Address> zookeepers;
  /// Where the controller serves HTTP, and so where servers download segments.
  Address address;
  /// Instance ids, in the order that counts for "replica r of segment i is on server (i + r) mod
  /// n". Servers that are not listed come after these, by id.
  std::vector<std::string> servers = {};
  Duration session_timeout = 30s;
  /// Whether a cancel by a client's id stops at the first query, as the brokers are configured.
  bool cancels_one_duplicate = false;
};

/// The segment store, which is all of a controller that survives a crash. A blob is stored before
/// the metadata that names its CRC is written, and an older version is dropped only after that.
struct ControllerDisk {
  using Blob = std::shared_ptr<const std::string>;  ///< See encode_segment.

  struct Key {
    std::string table;  ///< Includes the database and the type.
    std::string segment;
    std::int64_t crc = 0;

    auto operator<=>(const Key&) const = default;
  };

  std::map<Key, Blob> segments;
  /// When a segment of an upsert or dedup table was last pushed. Push times give the order of such
  /// a table's rows, so they must not go back when the clock does.
  TimeOfDay last_keyed_push = {};
};

/// A fake Pinot controller. It keeps nothing but blobs outside ZooKeeper, and each change that it
/// makes there is one transaction. It is ready once the external views agree with what the live
/// instances report. While ZooKeeper is out of reach, calls fail with HTTP 503 within 5 s, or
/// within the session timeout if it was lost in the middle of a write.
///
/// docs/fakes.md lists its endpoints. These load and move data; T is `[database.]table`, Y is
/// OFFLINE or REALTIME, and every call is safe to repeat after a failure:
///
///     POST /v2/segments?tableName=T&tableType=Y&segmentName=S
///         The body is a blob, bare or as a form part. A segment of that name is refreshed.
///     POST /segments/T/startReplaceSegments?type=Y&forceCleanup=true
///         {"segmentsFrom":["a"],"segmentsTo":["b"]} gives {"segmentLineageEntryId":"ID"}. Upload
///         b.
///     POST /segments/T/endReplaceSegments?type=Y&segmentLineageEntryId=ID
///         Waits, for at most 30 s, until b is online. Segment a is deleted a minute later.
///     POST /tables/T/rebalance?type=Y[&servers=ID,ID][&replicas=N]
///         Adds the new replicas and answers. The old ones go once the new ones serve, also across
///         a restart; is_rebalancing() tells that from the ideal state.
///
/// It marks `controller.view` when it writes an external view, `controller.rebalance` and
/// `controller.rebalanced` with the table, and `controller.upload` with "<table> <segment>".
[[nodiscard]] std::unique_ptr<Program> make_controller(Runtime& runtime,
                                                       ControllerSettings settings,
                                                       std::shared_ptr<ControllerDisk> disk);

}  // namespace cuvee::fakes
