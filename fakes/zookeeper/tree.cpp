#include "fakes/zookeeper/tree.h"

#include <fmt/core.h>

#include "broker/zookeeper/zookeeper_wire.h"

namespace cuvee::fakes {

ZkTree::ZkTree() {
  nodes_.try_emplace("/");
  for (const char* path : {"/zookeeper", "/zookeeper/config", "/zookeeper/quota"}) {
    link(path, {});
    ++parent_of(path).stat.cversion;
  }
}

const ZkTree::Node* ZkTree::find(std::string_view path) const {
  const auto found = nodes_.find(path);
  return found != nodes_.end() ? &found->second : nullptr;
}

ZkReply ZkTree::read(const ZkRequest& request) const {
  const Node* node = find(request.path);
  if (node == nullptr) {
    return {.code = ZkCode::no_node};
  }
  ZkReply reply{.stat = node->stat};
  if (request.op == ZkOp::get) {
    reply.data = node->data;
  } else if (request.op == ZkOp::children || request.op == zk_op::children_with_stat) {
    reply.children.assign(node->children.begin(), node->children.end());
  }
  return reply;
}

ZkTree::Outcome ZkTree::apply(const ZkTransaction& transaction) {
  Work work{transaction};
  ZkReply reply;
  if (transaction.request.op == ZkOp::multi) {
    reply = apply_multi(work);
  } else if (transaction.request.op == zk_op::close) {
    auto owned = ephemerals_.lower_bound({transaction.session, ""});
    while (owned != ephemerals_.end() && owned->first == transaction.session) {
      const std::string path = (owned++)->second;
      remove(path, work);
    }
  } else {
    reply = apply_step(transaction.request, work);
  }
  zxid_ += work.events.empty() ? 0 : 1;
  return {std::move(reply), std::move(work.events)};
}

ZkReply ZkTree::apply_multi(Work& work) {
  ZkReply reply;
  for (const ZkRequest& step : work.transaction.request.steps) {
    reply.steps.push_back(reply.ok() ? apply_step(step, work) : ZkReply{.code = ZkCode::not_tried});
    reply.code = reply.ok() ? reply.steps.back().code : reply.code;
  }
  if (!reply.ok()) {
    work.events.clear();
    for (; !work.undo.empty(); work.undo.pop_back()) {
      restore(std::move(work.undo.back()));
    }
  }
  return reply;
}

ZkReply ZkTree::apply_step(const ZkRequest& request, Work& work) {
  if (!is_znode_path(request.path, request.sequential) ||
      (request.op == ZkOp::remove && request.path == "/")) {
    return {.code = ZkCode::bad_arguments};
  }
  if (request.op == ZkOp::create || request.op == zk_op::create_with_stat) {
    return create(request, work);
  }
  const auto found = nodes_.find(request.path);
  if (found == nodes_.end()) {
    return {.code = ZkCode::no_node};
  }
  Node& node = found->second;
  if (request.version != zk_any_version && request.version != node.stat.version) {
    return {.code = ZkCode::bad_version};
  }
  if (request.op == ZkOp::remove) {
    if (!node.children.empty()) {
      return {.code = ZkCode::not_empty};
    }
    remove(request.path, work);
  } else if (request.op == ZkOp::set) {
    remember(request.path, work);
    node.data = request.data;
    node.stat.data_length = static_cast<std::int32_t>(node.data.size());
    node.stat.mzxid = zxid_ + 1;
    node.stat.mtime = work.transaction.time_ms;
    ++node.stat.version;
    work.events.push_back({ZkEvent::Kind::data_changed, request.path});
    return {.stat = node.stat};
  }
  return {};
}

ZkReply ZkTree::create(const ZkRequest& request, Work& work) {
  const Node* parent = find(znode_parent(request.path));
  if (parent == nullptr) {
    return {.code = ZkCode::no_node};
  }
  std::string path = request.path;
  if (request.sequential) {
    // The number is that of the creates so far; cversion counts the removes too.
    path += fmt::format("{:010}", (parent->stat.cversion + parent->stat.child_count) / 2);
  }
  if (nodes_.contains(path)) {
    return {.code = ZkCode::node_exists};
  }
  if (parent->stat.ephemeral_owner != 0) {
    return {.code = ZkCode::no_children_for_ephemerals};
  }
  const ZkStat stat{.czxid = zxid_ + 1,
                    .mzxid = zxid_ + 1,
                    .ctime = work.transaction.time_ms,
                    .mtime = work.transaction.time_ms,
                    .ephemeral_owner = request.ephemeral ? work.transaction.session : 0,
                    .data_length = static_cast<std::int32_t>(request.data.size()),
                    .pzxid = zxid_ + 1};
  remember(path, work);
  link(path, {.data = request.data, .stat = stat});
  work.events.push_back({ZkEvent::Kind::created, path});
  count_child_change(path, work);
  return {.path = std::move(path), .stat = stat};
}

void ZkTree::remove(const std::string& path, Work& work) {
  remember(path, work);
  unlink(path);
  work.events.push_back({ZkEvent::Kind::deleted, path});
  count_child_change(path, work);
}

void ZkTree::count_child_change(std::string_view child, Work& work) {
  ZkStat& stat = parent_of(child).stat;
  ++stat.cversion;
  stat.pzxid = zxid_ + 1;
  work.events.push_back({ZkEvent::Kind::children_changed, std::string(znode_parent(child))});
}

void ZkTree::remember(const std::string& path, Work& work) {
  if (work.transaction.request.op != ZkOp::multi) {
    return;
  }
  Undo undo{.path = path, .parent_stat = parent_of(path).stat};
  if (const Node* node = find(path)) {
    undo.node = Node{.data = node->data, .stat = node->stat};
  }
  work.undo.push_back(std::move(undo));
}

void ZkTree::restore(Undo undo) {
  const auto present = nodes_.find(undo.path);
  if (!undo.node) {
    unlink(undo.path);
  } else if (present == nodes_.end()) {
    link(undo.path, *std::move(undo.node));
  } else {
    present->second.data = std::move(undo.node->data);
    present->second.stat = undo.node->stat;
  }
  parent_of(undo.path).stat = undo.parent_stat;
}

void ZkTree::link(const std::string& path, Node node) {
  if (node.stat.ephemeral_owner != 0) {
    ephemerals_.emplace(node.stat.ephemeral_owner, path);
  }
  nodes_.emplace(path, std::move(node));
  Node& parent = parent_of(path);
  parent.children.emplace(znode_name(path));
  ++parent.stat.child_count;
}

void ZkTree::unlink(const std::string& path) {
  ephemerals_.erase({nodes_.at(path).stat.ephemeral_owner, path});
  nodes_.erase(path);
  Node& parent = parent_of(path);
  parent.children.erase(std::string(znode_name(path)));
  --parent.stat.child_count;
}

ZkTree::Node& ZkTree::parent_of(std::string_view path) {
  return nodes_.find(znode_parent(path))->second;
}

}  // namespace cuvee::fakes
