#pragma once

#include <string_view>

namespace cuvee::sim {

/// Every name that is given to Journal::mark, and so can set a fault off. A test compares the list
/// with the sources.
inline constexpr std::string_view event_names[] = {
    "broker.ready",
    "catalog.available",
    "catalog.snapshot",
    "catalog.unavailable",
    "cluster.available",
    "cluster.unavailable",
    "controller.rebalance",
    "controller.rebalanced",
    "controller.upload",
    "controller.view",
    "fault.answer",
    "fault.begin",
    "fault.end",
    "log.error",
    "log.info",
    "log.warning",
    "node.crash",
    "node.drain",
    "node.pause",
    "node.resume",
    "node.start",
    "node.stop",
    "query.begin",
    "query.cancel",
    "query.end",
    "query.hedge",
    "query.retry",
    "query.scatter",
    "server.cancel",
    "server.drop",
    "server.load",
    "server.reply",
    "server.request",
    "step.await",
    "step.fault",
    "step.http",
    "step.load",
    "step.log",
    "step.query",
    "step.rebalance",
    "step.wait",
    "step.znode",
    "zookeeper.elected",
    "zookeeper.expire",
    "zookeeper.session",
    "zookeeper.session_lost",
};

}  // namespace cuvee::sim
