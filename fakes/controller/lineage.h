#pragma once

#include <string>

#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "fakes/controller/transaction.h"

namespace cuvee::fakes {

/// Reads the table's lineage, which is empty if the table has none.
Task<RestResult<Lineage>> lineage_of(Transaction& store, std::string table);

/// Lets a new segment take a name that a finished entry still hides, and returns whether that
/// changed the lineage. While the hidden segment exists this fails with HTTP 409, since the cleanup
/// would delete the new one.
[[nodiscard]] RestResult<bool> free_segment_name(Lineage& lineage, const ResourceState& ideal,
                                                 const std::string& segment);

/// Deletes the segments that a finished entry hides a minute after it finished, and the entry a
/// minute after that. Runs until it is cancelled.
Task<> clean_lineage(ControllerContext& context);

}  // namespace cuvee::fakes
