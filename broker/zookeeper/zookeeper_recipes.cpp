#include "broker/zookeeper/zookeeper_recipes.h"

#include <algorithm>
#include <vector>

namespace cuvee {
namespace {

/// How often a recipe starts over because another client wrote in between.
constexpr int recipe_races_max = 8;

/// Requests that create the path's ancestors, from the top.
std::vector<ZkRequest> parent_creates(std::string_view path) {
  std::vector<ZkRequest> creates;
  for (std::size_t slash = path.find('/', 1); slash != std::string_view::npos;
       slash = path.find('/', slash + 1)) {
    creates.push_back({.op = ZkOp::create, .path = std::string(path.substr(0, slash))});
  }
  return creates;
}

/// Requests that remove the node and all beneath it, children first.
Task<Result<std::vector<ZkRequest>, ZkCode>> plan_removal(ZkSession& session, std::string path,
                                                          Instant deadline) {
  std::vector<ZkRequest> found{{.op = ZkOp::children, .path = std::move(path)}};
  for (std::size_t listed = 0; listed < found.size();) {
    std::vector<ZkRequest> level(found.begin() + static_cast<std::ptrdiff_t>(listed), found.end());
    for (const ZkReply& reply : co_await session.call_all(std::move(level), deadline)) {
      if (!reply.ok() && reply.code != ZkCode::no_node) {
        co_return reply.code;
      }
      for (const std::string& name : reply.children) {
        found.push_back({.op = ZkOp::children, .path = znode_child(found[listed].path, name)});
      }
      ++listed;
    }
  }
  std::ranges::reverse(found);
  for (ZkRequest& request : found) {
    request.op = ZkOp::remove;
  }
  co_return found;
}

}  // namespace

Task<ZkReply> create_with_parents(ZkSession& session, ZkRequest create, Instant deadline) {
  create.op = ZkOp::create;
  ZkReply reply = co_await session.call(create, deadline);
  if (reply.code != ZkCode::no_node) {
    co_return reply;
  }
  std::vector<ZkRequest> requests = parent_creates(create.path);
  requests.push_back(std::move(create));
  std::vector<ZkReply> replies = co_await session.call_all(std::move(requests), deadline);
  if (replies.back().code == ZkCode::no_node) {
    for (ZkReply& parent : replies) {
      if (!parent.ok() && parent.code != ZkCode::node_exists) {
        co_return std::move(parent);
      }
    }
  }
  co_return std::move(replies.back());
}

Task<ZkCode> claim_ephemeral(ZkSession& session, std::string path, std::string data,
                             Instant deadline) {
  const ZkRequest create{
      .op = ZkOp::create, .path = path, .data = std::move(data), .ephemeral = true};
  const ZkRequest replace{.op = ZkOp::multi,
                          .steps = {{.op = ZkOp::remove, .path = std::move(path)}, create}};
  ZkCode code = ZkCode::no_node;
  for (int race = 0; race < recipe_races_max && code == ZkCode::no_node; ++race) {
    code = (co_await create_with_parents(session, create, deadline)).code;
    if (code == ZkCode::node_exists) {
      code = (co_await session.call(replace, deadline)).code;
    }
  }
  co_return code;
}

Task<ZkCode> remove_tree(ZkSession& session, std::string path, Instant deadline) {
  ZkCode code = ZkCode::not_empty;
  for (int race = 0; race < recipe_races_max && code == ZkCode::not_empty; ++race) {
    CUVEE_CO_ASSIGN(std::vector<ZkRequest> removes, co_await plan_removal(session, path, deadline));
    code = ZkCode::ok;
    for (const ZkReply& reply : co_await session.call_all(std::move(removes), deadline)) {
      if (code == ZkCode::ok && reply.code != ZkCode::no_node) {
        code = reply.code;
      }
    }
  }
  co_return code;
}

}  // namespace cuvee
