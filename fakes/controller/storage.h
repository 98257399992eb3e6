#pragma once

#include <cstdint>
#include <string>

#include "broker/protocol/table_config.h"
#include "fakes/controller/transaction.h"

// The room that segments take, and the quotas on it.

namespace cuvee::fakes {

/// The size of one replica of the table's segments, but for one that is `left_out`.
Task<RestResult<std::int64_t>> stored_bytes(Transaction& store, std::string table,
                                            std::string left_out = {});
/// HTTP 403 if a segment of that size would pass the storage quota of its table or its database.
Task<RestStatus> check_storage(Transaction& store, TableConfig table, ControllerDisk::Key upload,
                               std::int64_t size);

}  // namespace cuvee::fakes
