#pragma once

#include <string>

#include "broker/zookeeper/zookeeper_session.h"

// Writes that take several calls. Each stops at the first lost connection and gives that code; each
// is safe to call again.

namespace cuvee {

/// Creates the node, after creating any missing parents with no data.
Task<ZkReply> create_with_parents(ZkSession& session, ZkRequest create, Instant deadline = never);
/// Makes the node an ephemeral one of the present session, at once taking the place of one that
/// an earlier session left.
Task<ZkCode> claim_ephemeral(ZkSession& session, std::string path, std::string data,
                             Instant deadline = never);
/// Removes the node and all beneath it. A node that is missing is no failure.
Task<ZkCode> remove_tree(ZkSession& session, std::string path, Instant deadline = never);

}  // namespace cuvee
