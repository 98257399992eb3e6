#pragma once

#include <cstdint>
#include <string>

#include "broker/helix/table_config.h"
#include "fakes/controller/transaction.h"

// Measures the storage that segments take, and enforces the quotas on it.

namespace cuvee::fakes {

/// The size of one replica of each of the table's segments, except the segment `left_out`.
Task<RestResult<std::int64_t>> stored_bytes(Transaction& store, std::string table,
                                            std::string left_out = {});
/// Fails with HTTP 403 if a segment of `size` bytes would pass the storage quota of its table or
/// its database.
Task<RestStatus> check_storage(Transaction& store, TableConfig table, ControllerDisk::Key upload,
                               std::int64_t size);

}  // namespace cuvee::fakes
