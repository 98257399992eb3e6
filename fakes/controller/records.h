#pragma once

#include <string>
#include <utility>
#include <vector>

#include "broker/helix/cluster_paths.h"
#include "broker/helix/segment_metadata.h"
#include "broker/helix/table_config.h"
#include "fakes/controller/controller.h"
#include "fakes/rows/segment.h"

// The records that a running controller and seed_cluster() both write.

namespace cuvee::fakes {

/// The znodes of a cluster with no table, parents first. The last is brokerResource's ideal state,
/// so a cluster that has that znode has them all.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> empty_cluster(
    const ControllerSettings& settings, const StringMap& cluster_config = {});

/// An encoded segment, with the metadata that follows from it: documents, CRC, size and time range.
struct PackedSegment {
  ControllerDisk::Blob blob;
  SegmentMetadata metadata;
  /// Set if the segment must lie on the same servers as the other segments of its partition.
  std::optional<std::int64_t> partition = {};
};

/// `blob` is the encoded `segment`. Fails if the table's time column is missing or unreadable,
/// or if an upsert or dedup table's segment has rows of several partitions.
[[nodiscard]] Result<PackedSegment> describe_segment(const TableConfig& table,
                                                     const Segment& segment, std::string blob);

/// Fills in what the controller adds to a new segment's metadata.
void stamp_segment(SegmentMetadata& metadata, const ControllerDisk::Key& key,
                   const Address& controller, TimeOfDay now);

}  // namespace cuvee::fakes
