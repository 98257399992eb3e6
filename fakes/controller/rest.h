#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/http_router.h"
#include "broker/protocol/instance.h"
#include "broker/protocol/json.h"
#include "broker/protocol/resource_state.h"
#include "broker/protocol/table_config.h"
#include "fakes/controller/transaction.h"

namespace cuvee::fakes {

/// Pinot's REST API. Each handler runs in a transaction, and may be run again after a conflict.
class Rest {
 public:
  using Handler = Task<Reply> (*)(Transaction&, const HttpRequest&);

  explicit Rest(ControllerContext& context);

  void add(std::string method, std::string pattern, Handler handler);
  [[nodiscard]] HttpRouter& router() { return router_; }

 private:
  Task<HttpResponse> answer(Handler handler, HttpRequest request);

  ControllerContext& context_;
  HttpRouter router_;
};

void add_application_routes(Rest& rest);
void add_broker_routes(Rest& rest);
void add_cancel_routes(Rest& rest);
void add_cluster_routes(Rest& rest);
void add_database_routes(Rest& rest);
void add_lineage_routes(Rest& rest);
void add_logical_table_routes(Rest& rest);
void add_rebalance_routes(Rest& rest);
void add_schema_routes(Rest& rest);
void add_segment_routes(Rest& rest);
void add_table_routes(Rest& rest);
void add_tag_routes(Rest& rest);
void add_upload_routes(Rest& rest);

// What handlers share.

[[nodiscard]] HttpResponse json_reply(const Json& body);
/// `{"status": text}`
[[nodiscard]] HttpResponse status_reply(const std::string& text);
/// The same after a config was posted, listing its top-level keys that Pinot does not know.
[[nodiscard]] HttpResponse config_reply(const std::string& text, const Json& posted,
                                        bool (*is_known)(std::string_view));

[[nodiscard]] bool flag_parameter(const HttpRequest& request, std::string_view name,
                                  bool when_absent = false);
/// Empty if the parameter is absent or empty.
[[nodiscard]] RestResult<std::optional<TableType>> type_parameter(const HttpRequest& request,
                                                                  std::string_view name = "type");
/// Whether `state` is "enable"; it must be that or "disable".
[[nodiscard]] RestResult<bool> state_parameter(const HttpRequest& request);

/// With the database of the request's header, and fit for a znode's path.
[[nodiscard]] Result<std::string> qualified_name(const HttpRequest& request, std::string_view name);
/// The route's `{table}`, qualified.
[[nodiscard]] RestResult<std::string> table_in_path(const HttpRequest& request);
/// The same with its type, from its suffix or else from the parameter `type`, which it then needs.
[[nodiscard]] RestResult<std::string> typed_table_in_path(const HttpRequest& request);
/// The default one if it has none. Empty, which no table is in, if the header is no name.
[[nodiscard]] std::string database_in_header(const HttpRequest& request);
/// The children of `parent` that are in that database.
Task<RestResult<std::vector<std::string>>> children_in(Transaction& store, std::string parent,
                                                       std::string database);
/// The typed tables that the name can mean and that exist, offline first.
Task<RestResult<std::vector<std::string>>> existing_tables(Transaction& store, std::string name,
                                                           std::optional<TableType> type = {});
/// Those that the route's `{table}` and the parameter `type` mean; HTTP 404 if there is none.
Task<RestResult<std::vector<std::string>>> tables_in_path(Transaction& store,
                                                          const HttpRequest& request);
/// The route's `{instance}`; HTTP 404 if there is none.
Task<RestResult<InstanceConfig>> instance_in_path(Transaction& store, const HttpRequest& request);

[[nodiscard]] Refusal table_not_found(std::string_view name);
Task<RestResult<TableConfig>> config_of(Transaction& store, std::string table);
Task<RestResult<DatabaseConfig>> database_config_of(Transaction& store, std::string database);
Task<RestResult<StringMap>> cluster_config_of(Transaction& store);
Task<RestResult<std::vector<InstanceConfig>>> all_instances(Transaction& store);
Task<RestResult<ResourceState>> ideal_state_of(Transaction& store, std::string resource);
Task<RestStatus> put_ideal_state(Transaction& store, ResourceState ideal);
/// Gives a table or a logical table to those brokers, or with none takes it out of brokerResource.
Task<RestStatus> assign_brokers(Transaction& store, std::string table,
                                std::optional<Replicas> brokers);
/// Takes the segments that exist out of `ideal`, which the caller writes, with metadata and blobs.
Task<RestStatus> remove_segments(Transaction& store, ResourceState& ideal,
                                 std::vector<std::string> segments);
/// With its segments. The caller takes it out of brokerResource.
Task<RestStatus> remove_table(Transaction& store, std::string table);
[[nodiscard]] std::string random_uuid(Random& random);

}  // namespace cuvee::fakes
