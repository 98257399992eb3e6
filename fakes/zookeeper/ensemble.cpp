#include "fakes/zookeeper/ensemble.h"

#include <fmt/core.h>

#include "broker/base/containers.h"
#include "broker/runtime/port.h"
#include "fakes/zookeeper/client_connection.h"

namespace cuvee::fakes {
namespace {

constexpr Duration election_time_min = 200ms;
constexpr Duration election_time_max = 450ms;

/// One ZooKeeper server: it takes connections, stands for election, and as leader expires sessions.
class EnsembleMember final : public Program {
 public:
  EnsembleMember(Runtime& runtime, std::shared_ptr<EnsembleState> state, std::size_t index,
                 Address address)
      : runtime_(runtime),
        state_(std::move(state)),
        index_(index),
        address_(std::move(address)),
        port_(runtime, {}, {.serve = std::bind_front(&EnsembleMember::serve_client, this)}),
        scope_(runtime) {}

  ~EnsembleMember() override { state_->set_member(index_, nullptr); }

  [[nodiscard]] bool is_ready() const override { return state_->quorum().serves(index_); }

  Status start() override {
    CUVEE_TRY(port_.listen(address_));
    state_->set_member(index_, &runtime_);
    scope_.spawn(elect_and_expire());
    return {};
  }

  Task<> drain() override {
    state_->set_member(index_, nullptr);
    co_await port_.stop();
    co_await scope_.stop();
  }

 private:
  Task<> serve_client(PortConnectionPtr accepted) {
    ClientConnection connection(runtime_, *state_, index_, std::move(accepted));
    co_await connection.serve();
  }

  Task<> elect_and_expire() {
    const Quorum& quorum = state_->quorum();
    Random random = runtime_.random("elections");
    Instant elected_at = never;
    Instant deadline = never;
    do {
      if (quorum.candidate() != index_) {
        elected_at = never;
      } else if (runtime_.now() >= elected_at) {
        elected_at = never;
        state_->elect(index_);
        runtime_.mark({EventKind::zookeeper_elected});
      } else if (elected_at == never) {
        elected_at = runtime_.now() + random.between(election_time_min, election_time_max);
      }
      deadline = quorum.leader() == index_ ? state_->expire_overdue() : elected_at;
    } while (co_await state_->changed().wait(deadline) != Wake::cancelled);
  }

  Runtime& runtime_;
  std::shared_ptr<EnsembleState> state_;
  std::size_t index_;
  Address address_;
  Port port_;
  Scope scope_;
};

}  // namespace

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
  return total_of(state_->connections(), &ClientConnection::watch_count);
}

std::size_t ZooKeeperEnsemble::connection_count() const { return state_->connections().size(); }

}  // namespace cuvee::fakes
