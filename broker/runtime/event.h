#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Every kind of event, with the name that it has in a trace and in a scenario's `on`.
#define CUVEE_EVENT_KINDS(X)                        \
  X(broker_ready, "broker.ready")                   \
  X(catalog_available, "catalog.available")         \
  X(catalog_snapshot, "catalog.snapshot")           \
  X(catalog_unavailable, "catalog.unavailable")     \
  X(cluster_available, "cluster.available")         \
  X(cluster_unavailable, "cluster.unavailable")     \
  X(controller_rebalance, "controller.rebalance")   \
  X(controller_rebalanced, "controller.rebalanced") \
  X(controller_upload, "controller.upload")         \
  X(controller_view, "controller.view")             \
  X(fault_answer, "fault.answer")                   \
  X(fault_begin, "fault.begin")                     \
  X(fault_end, "fault.end")                         \
  X(log_error, "log.error")                         \
  X(log_info, "log.info")                           \
  X(log_warning, "log.warning")                     \
  X(node_crash, "node.crash")                       \
  X(node_drain, "node.drain")                       \
  X(node_pause, "node.pause")                       \
  X(node_resume, "node.resume")                     \
  X(node_start, "node.start")                       \
  X(node_stop, "node.stop")                         \
  X(query_begin, "query.begin")                     \
  X(query_cancel, "query.cancel")                   \
  X(query_end, "query.end")                         \
  X(query_hedge, "query.hedge")                     \
  X(query_merge, "query.merge")                     \
  X(query_retry, "query.retry")                     \
  X(query_scatter, "query.scatter")                 \
  X(server_cancel, "server.cancel")                 \
  X(server_drop, "server.drop")                     \
  X(server_load, "server.load")                     \
  X(server_reply, "server.reply")                   \
  X(server_request, "server.request")               \
  X(step_await, "step.await")                       \
  X(step_fault, "step.fault")                       \
  X(step_http, "step.http")                         \
  X(step_load, "step.load")                         \
  X(step_log, "step.log")                           \
  X(step_query, "step.query")                       \
  X(step_rebalance, "step.rebalance")               \
  X(step_wait, "step.wait")                         \
  X(step_znode, "step.znode")                       \
  X(zookeeper_elected, "zookeeper.elected")         \
  X(zookeeper_expire, "zookeeper.expire")           \
  X(zookeeper_session, "zookeeper.session")         \
  X(zookeeper_session_lost, "zookeeper.session_lost")

namespace cuvee {

#define CUVEE_EVENT_KIND(kind, name) kind,
#define CUVEE_EVENT_NAME(kind, name) name,
enum class EventKind : std::uint8_t { CUVEE_EVENT_KINDS(CUVEE_EVENT_KIND) };
inline constexpr std::string_view event_names[] = {CUVEE_EVENT_KINDS(CUVEE_EVENT_NAME)};

[[nodiscard]] constexpr std::string_view event_name(EventKind kind) {
  return event_names[static_cast<int>(kind)];
}

/// A moment in a node's life that a trace records and that can set a fault off. Code reads the kind
/// and the fields. A fact that code needs gets a field here, and is never parsed out of `text`.
struct Event {
  EventKind kind;
  std::string text = {};                      ///< A description for people.
  std::optional<std::int64_t> query_id = {};  ///< The broker's id for the query of a `query.*`.
  std::string tag = {};         ///< The client's X-Request-Id, in `query.begin` and `fault.answer`.
  std::string request_id = {};  ///< `<brokerId>_<requestId>`, in a server's events on a request.
  bool is_get = false;          ///< The request of a `step.http` is a GET, and so changes nothing.
  bool is_outage = false;       ///< A fault that is over at once may have lost messages.
};

}  // namespace cuvee
