#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "broker/base/text.h"
#include "fakes/controller/lineage.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/table_rules.h"

namespace cuvee::fakes {
namespace {

Task<RestReply> list_segments(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const auto tables, co_await tables_in_path(store, request));
  Json lists = Json::array();
  for (const std::string& table : tables) {
    CUVEE_CO_ASSIGN(auto segments, co_await store.children(store.paths().segment(table)));
    if (flag_parameter(request, "excludeReplacedSegments")) {
      CUVEE_CO_ASSIGN(const Lineage lineage, co_await lineage_of(store, table));
      std::erase_if(segments, [hidden = lineage.hidden_segments()](const std::string& segment) {
        return hidden.contains(segment);
      });
    }
    lists.emplace_back()[to_string(*table_type_of(table))] = segments;
  }
  co_return json_reply(lists);
}

RestError segment_not_found(const HttpRequest& request) {
  return {404, fmt::format("Segment {} of table {} not found", request.path_value("segment"),
                           request.path_value("table"))};
}

/// The route's segment, with the table that has it.
Task<RestResult<std::pair<std::string, SegmentMetadata>>> segment_in_path(
    Transaction& store, const HttpRequest& request) {
  const std::string& segment = request.path_value("segment");
  CUVEE_CO_TRY(or_refuse(400, check_name("segment", segment)));
  CUVEE_CO_ASSIGN(const auto tables, co_await tables_in_path(store, request));
  for (const std::string& table : tables) {
    CUVEE_CO_ASSIGN(auto metadata,
                    co_await store.find<SegmentMetadata>(store.paths().segment(table, segment)));
    if (metadata) {
      co_return std::pair(table, std::move(*metadata));
    }
  }
  co_return segment_not_found(request);
}

Task<RestReply> show_segment_metadata(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const auto found, co_await segment_in_path(store, request));
  StringMap fields = found.second.to_record().simple_fields;
  // The fakes' segment files hold rows and no index, so one CRC stands for both.
  if (found.second.crc) {
    fields["segment.data.crc"] = std::to_string(*found.second.crc);
    fields["segment.index.version"] = "v3";
  }
  co_return json_reply(fields);
}

/// A download URL names table type and CRC, so servers can load while ZooKeeper is away.
Task<RestReply> download_segment(Transaction& store, const HttpRequest& request) {
  ControllerDisk::Key key{.segment = request.path_value("segment")};
  CUVEE_CO_ASSIGN(key.table, table_in_path(request));
  if (!absl::SimpleAtoi(request.parameter("crc").value_or(""), &key.crc)) {
    CUVEE_CO_ASSIGN(const auto found, co_await segment_in_path(store, request));
    key.table = found.first;
    key.crc = found.second.crc.value_or(0);
  }
  const auto& blobs = store.context().disk.segments;
  const auto blob = blobs.find(key);
  if (blob == blobs.end()) {
    co_return segment_not_found(request);
  }
  co_return HttpResponse{200, {{"Content-Type", "application/octet-stream"}}, *blob->second};
}

Task<RestStatus> delete_from(Transaction& store, std::string table,
                             std::vector<std::string> segments) {
  CUVEE_CO_ASSIGN(ResourceState ideal, co_await ideal_state_of(store, table));
  CUVEE_CO_TRY(co_await remove_segments(store, ideal, std::move(segments)));
  co_return co_await put_ideal_state(store, std::move(ideal));
}

Task<RestReply> delete_segment(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const auto tables, co_await tables_in_path(store, request));
  for (const std::string& table : tables) {
    CUVEE_CO_TRY(co_await delete_from(store, table, {request.path_value("segment")}));
  }
  co_return status_reply("Segment deleted");
}

Task<RestReply> delete_segments(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  // The parameter is repeated for each segment.
  std::vector<std::string> segments;
  constexpr std::string_view key = "segments=";
  for (const std::string& pair : split(request.target.substr(request.target.find('?') + 1), '&')) {
    if (pair.starts_with(key)) {
      segments.push_back(url_decode(pair.substr(key.size())));
    }
  }
  const std::string status =
      !segments.empty()
          ? fmt::format("Deleted segments: [{}] from table: {}", fmt::join(segments, ", "), table)
          : fmt::format("All segments of table {} deleted", table);
  if (segments.empty()) {
    CUVEE_CO_ASSIGN(segments, co_await store.children(store.paths().segment(table)));
  }
  CUVEE_CO_TRY(co_await delete_from(store, table, std::move(segments)));
  co_return status_reply(status);
}

}  // namespace

void add_segment_routes(RestApi& rest) {
  rest.add("GET", "/segments/{table}", list_segments);
  rest.add("DELETE", "/segments/{table}", delete_segments);
  rest.add("GET", "/segments/{table}/{segment}", download_segment);
  rest.add("DELETE", "/segments/{table}/{segment}", delete_segment);
  rest.add("GET", "/segments/{table}/{segment}/metadata", show_segment_metadata);
}

}  // namespace cuvee::fakes
