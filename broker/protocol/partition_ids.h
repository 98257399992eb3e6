#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuvee {

/// A segment's `$partitionId`, from SegmentMetadata::partition_metadata: "<column>_<number>" for
/// each partition that it has rows of. None if the text is empty or unreadable.
[[nodiscard]] std::vector<std::string> partition_ids(std::string_view partition_metadata);

}  // namespace cuvee
