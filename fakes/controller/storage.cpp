#include "fakes/controller/storage.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "broker/base/probe.h"
#include "broker/helix/segment_metadata.h"
#include "fakes/controller/rest.h"

namespace cuvee::fakes {
namespace {

/// Checks an upload against one quota. `subject` names its owner, as in "table t_OFFLINE". A
/// segment that the upload refreshes does not count.
Task<RestStatus> check_quota(Transaction& store, std::vector<std::string> tables, Quota quota,
                             std::string subject, ControllerDisk::Key upload, std::int64_t size) {
  std::int64_t used = 0;
  for (const std::string& table : tables) {
    const std::string refreshed = table == upload.table ? upload.segment : "";
    CUVEE_CO_ASSIGN(const std::int64_t bytes, co_await stored_bytes(store, table, refreshed));
    used += bytes;
  }
  if (used + size > quota.storage_bytes().value_or(INT64_MAX)) {
    CUVEE_PROBE("controller.storage_quota_exceeded");
    co_return RestError{
        403, fmt::format("Quota check failed for segment: {} of table: {}, reason: "
                         "its {} bytes and the {} in use pass the storage quota of "
                         "{}, which is {}",
                         upload.segment, upload.table, size, used, subject, quota.storage)};
  }
  co_return {};
}

}  // namespace

Task<RestResult<std::int64_t>> stored_bytes(Transaction& store, std::string table,
                                            std::string left_out) {
  CUVEE_CO_ASSIGN(const auto segments,
                  co_await store.find_all<SegmentMetadata>(store.paths().segment(table)));
  std::int64_t bytes = 0;
  for (const SegmentMetadata& segment : segments) {
    if (segment.name != left_out) {
      bytes += std::clamp<std::int64_t>(segment.size_bytes.value_or(0), 0, INT32_MAX);
    }
  }
  co_return bytes;
}

Task<RestStatus> check_storage(Transaction& store, TableConfig table, ControllerDisk::Key upload,
                               std::int64_t size) {
  // Each quota's record is written again, so that of two uploads at once the later sees the
  // earlier.
  const ClusterPaths& paths = store.paths();
  if (table.quota.storage_bytes()) {
    CUVEE_CO_TRY(co_await check_quota(store, {table.name}, table.quota, "table " + table.name,
                                      upload, size));
    store.put(paths.table_config(table.name), table);
  }
  CUVEE_CO_ASSIGN(const DatabaseConfig database,
                  co_await database_config_of(store, std::string(database_of(upload.table))));
  if (database.quota.storage_bytes()) {
    CUVEE_CO_ASSIGN(auto tables, co_await children_in(store, paths.table_config(), database.name));
    CUVEE_CO_TRY(co_await check_quota(store, std::move(tables), database.quota,
                                      "database " + database.name, upload, size));
    store.put(paths.database_config(database.name), database);
  }
  co_return {};
}

}  // namespace cuvee::fakes
