#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/base/json.h"
#include "broker/helix/instance.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/table_config.h"
#include "broker/http/http_router.h"
#include "fakes/controller/transaction.h"

namespace cuvee::fakes {

/// The routes of Pinot's controller API. Each handler runs in a Transaction, and is run again after
/// a conflict. The handlers are in the files `*_routes.cpp`, one file for each subject.
class RestApi {
 public:
  using Handler = Task<RestReply> (*)(Transaction&, const HttpRequest&);

  explicit RestApi(ControllerContext& context);

  void add(std::string method, std::string pattern, Handler handler);
  [[nodiscard]] HttpRouter& router() { return router_; }

 private:
  Task<HttpResponse> answer(Handler handler, HttpRequest request);

  ControllerContext& context_;
  HttpRouter router_;
};

void add_application_routes(RestApi& rest);
void add_broker_routes(RestApi& rest);
void add_cancel_routes(RestApi& rest);
void add_cluster_routes(RestApi& rest);
void add_database_routes(RestApi& rest);
void add_lineage_routes(RestApi& rest);
void add_logical_table_routes(RestApi& rest);
void add_rebalance_routes(RestApi& rest);
void add_schema_routes(RestApi& rest);
void add_segment_routes(RestApi& rest);
void add_table_routes(RestApi& rest);
void add_tag_routes(RestApi& rest);
void add_upload_routes(RestApi& rest);

// Helpers that the handlers share.

[[nodiscard]] HttpResponse json_reply(const Json& body);
/// Responds with `{"status": text}`.
[[nodiscard]] HttpResponse status_reply(const std::string& text);
/// Responds to a posted config with a status, and lists its top-level keys that Pinot does not
/// know.
[[nodiscard]] HttpResponse config_reply(const std::string& text, const Json& posted,
                                        bool (*is_known)(std::string_view));

[[nodiscard]] bool flag_parameter(const HttpRequest& request, std::string_view name,
                                  bool when_absent = false);
/// Reads a table type from a parameter. Returns nothing if the parameter is absent or empty.
[[nodiscard]] RestResult<std::optional<TableType>> type_parameter(const HttpRequest& request,
                                                                  std::string_view name = "type");
/// Returns whether the parameter `state` is "enable". It must be "enable" or "disable".
[[nodiscard]] RestResult<bool> state_parameter(const HttpRequest& request);

/// Qualifies `name` with the database in the request's header, and checks that it is fit for a
/// znode's path.
[[nodiscard]] Result<std::string> qualified_name(const HttpRequest& request, std::string_view name);
/// The route's `{table}`, qualified with its database.
[[nodiscard]] RestResult<std::string> table_in_path(const HttpRequest& request);
/// The route's `{table}` with its database and type. If the name has no type suffix, the parameter
/// `type` is required.
[[nodiscard]] RestResult<std::string> typed_table_in_path(const HttpRequest& request);
/// The database in the request's header, or the default one. If the header is no valid name the
/// result is empty, which matches no table.
[[nodiscard]] std::string database_in_header(const HttpRequest& request);
/// The children of `parent` whose names are in `database`.
Task<RestResult<std::vector<std::string>>> children_in(Transaction& store, std::string parent,
                                                       std::string database);
/// The existing tables, with their types, that `name` can mean. The offline table comes first.
Task<RestResult<std::vector<std::string>>> existing_tables(Transaction& store, std::string name,
                                                           std::optional<TableType> type = {});
/// The existing tables that the route's `{table}` and the parameter `type` mean. Fails with HTTP
/// 404 if there is none.
Task<RestResult<std::vector<std::string>>> tables_in_path(Transaction& store,
                                                          const HttpRequest& request);
/// The config of the route's `{instance}`. Fails with HTTP 404 if there is none.
Task<RestResult<InstanceConfig>> instance_in_path(Transaction& store, const HttpRequest& request);

[[nodiscard]] RestError table_not_found(std::string_view name);
Task<RestResult<TableConfig>> config_of(Transaction& store, std::string table);
Task<RestResult<DatabaseConfig>> database_config_of(Transaction& store, std::string database);
Task<RestResult<StringMap>> cluster_config_of(Transaction& store);
Task<RestResult<std::vector<InstanceConfig>>> all_instances(Transaction& store);
Task<RestResult<ResourceState>> ideal_state_of(Transaction& store, std::string resource);
Task<RestStatus> put_ideal_state(Transaction& store, ResourceState ideal);
/// Assigns a table or a logical table to `brokers`. Without `brokers`, takes it out of
/// brokerResource.
Task<RestStatus> assign_brokers(Transaction& store, std::string table,
                                std::optional<Replicas> brokers);
/// Deletes the metadata and the blobs of those segments that exist, and takes them out of `ideal`.
/// The caller writes `ideal`.
Task<RestStatus> remove_segments(Transaction& store, ResourceState& ideal,
                                 std::vector<std::string> segments);
/// Deletes a table with its segments. The caller takes it out of brokerResource.
Task<RestStatus> remove_table(Transaction& store, std::string table);
[[nodiscard]] std::string random_uuid(Random& random);

}  // namespace cuvee::fakes
