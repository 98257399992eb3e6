#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "broker/data/column.h"
#include "broker/data/schema.h"

namespace cuvee {

/// A segment's content, as a fake controller stores it and a fake server loads it. The name is not
/// part of it.
struct Segment {
  Schema schema;
  /// One column for each field, in the schema's order. Nulls are still nulls here: a server puts
  /// the defaults in their place when it loads them.
  Batch rows;
  /// The table's nullHandlingEnabled when the segment was built.
  bool null_handling = false;

  bool operator==(const Segment&) const = default;
};

/// Encodes a segment for upload and download. The format is this project's own, not Pinot's.
[[nodiscard]] std::string encode_segment(const Segment& segment);
[[nodiscard]] Result<Segment> decode_segment(std::string_view blob);
/// The value of `segment.crc` in the segment's metadata.
[[nodiscard]] std::int64_t segment_crc(std::string_view blob);

}  // namespace cuvee
