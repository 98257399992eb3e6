#include "fakes/zookeeper/ensemble.h"

#include <fmt/core.h>

#include "fakes/zookeeper/client_connection.h"
#include "fakes/zookeeper/member.h"

namespace cuvee::fakes {

ZooKeeperEnsemble::ZooKeeperEnsemble(std::size_t size)
    : state_(std::make_shared<EnsembleState>(size)) {}

std::unique_ptr<Program> ZooKeeperEnsemble::make_member(Runtime& runtime, std::size_t index,
                                                        Address address) const {
  CUVEE_ASSERT(index < state_->quorum().size(), "the ensemble has that member");
  return std::make_unique<EnsembleMember>(runtime, state_, index, std::move(address));
}

void ZooKeeperEnsemble::succeed(std::uint32_t predecessors) {
  state_->skip_ids(std::int64_t{predecessors} << 32);
}

Status ZooKeeperEnsemble::put(const std::string& path, std::string data) {
  if (!is_znode_path(path)) {
    return invalid(fmt::format("'{}' is not a ZooKeeper path", path));
  }
  if (const std::string_view parent = znode_parent(path); !state_->tree().find(parent)) {
    CUVEE_TRY(put(std::string(parent), {}));
  }
  const ZkOp op = state_->tree().find(path) ? ZkOp::set : ZkOp::create;
  const ZkReply reply = state_->commit({.op = op, .path = path, .data = std::move(data)}, 0);
  if (!reply.ok()) {
    return invalid(fmt::format("cannot write znode {}: {}", path, to_string(reply.code)));
  }
  return {};
}

void ZooKeeperEnsemble::remove(const std::string& path) {
  for (const std::string& name : children(path)) {
    remove(znode_child(path, name));
  }
  state_->commit({.op = ZkOp::remove, .path = path}, 0);
}

std::optional<std::string> ZooKeeperEnsemble::get(std::string_view path) const {
  const ZkTree::Node* node = state_->tree().find(path);
  return node ? std::optional(node->data) : std::nullopt;
}

std::optional<ZkStat> ZooKeeperEnsemble::stat(std::string_view path) const {
  const ZkTree::Node* node = state_->tree().find(path);
  return node ? std::optional(node->stat) : std::nullopt;
}

std::vector<std::string> ZooKeeperEnsemble::children(std::string_view path) const {
  return state_->tree().read({.op = ZkOp::children, .path = std::string(path)}).children;
}

void ZooKeeperEnsemble::observe(Observer observer) {
  if (observer) {
    for (const auto& [path, node] : state_->tree().nodes()) {
      observer(path, &node.data);
    }
  }
  state_->set_observer(std::move(observer));
}

void ZooKeeperEnsemble::set_contact(const Contact& contact) { state_->set_contact(contact); }

std::size_t ZooKeeperEnsemble::expire(std::string_view client) { return state_->expire(client); }

void ZooKeeperEnsemble::set_lag(const std::string& client, Duration lag) {
  state_->set_lag(client, lag);
}

bool ZooKeeperEnsemble::has_leader() const { return state_->quorum().leader().has_value(); }

std::size_t ZooKeeperEnsemble::session_count() const { return state_->session_count(); }

std::size_t ZooKeeperEnsemble::watch_count() const {
  std::size_t count = 0;
  for (const ClientConnection* connection : state_->connections()) {
    count += connection->watch_count();
  }
  return count;
}

std::size_t ZooKeeperEnsemble::connection_count() const { return state_->connections().size(); }

}  // namespace cuvee::fakes
