#pragma once

#include <zookeeper/zookeeper.h>

#include <functional>

#include "broker/zookeeper/zookeeper.h"

namespace cuvee {

/// Hands a request to the C client. `done` is called once: from here if the client refuses it, and
/// else from inside a later call into the client, zookeeper_close() at the latest.
void submit_zookeeper_call(zhandle_t* handle, ZkRequest request, std::function<void(ZkReply)> done);

}  // namespace cuvee
