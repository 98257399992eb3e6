#include "fakes/zookeeper/member.h"

#include "fakes/zookeeper/client_connection.h"

namespace cuvee::fakes {
namespace {

constexpr Duration election_time_min = 200ms;
constexpr Duration election_time_max = 450ms;
constexpr std::size_t member_connections_max = 4096;

}  // namespace

EnsembleMember::EnsembleMember(Runtime& runtime, std::shared_ptr<EnsembleState> state,
                               std::size_t index, Address address)
    : runtime_(runtime),
      state_(std::move(state)),
      index_(index),
      address_(std::move(address)),
      scope_(runtime) {}

Status EnsembleMember::start() {
  CUVEE_ASSIGN(listener_, runtime_.listen(address_));
  state_->set_member(index_, &runtime_);
  scope_.spawn(govern());
  scope_.spawn(accept_clients());
  return {};
}

Task<> EnsembleMember::drain() {
  state_->set_member(index_, nullptr);
  co_await scope_.stop();
}

Task<> EnsembleMember::accept_clients() {
  while (Result<StreamPtr> stream = co_await listener_->accept()) {
    if (scope_.size() < member_connections_max) {
      scope_.spawn(serve_client(*std::move(stream)));
    }
  }
}

Task<> EnsembleMember::serve_client(StreamPtr stream) {
  ClientConnection connection(runtime_, *state_, index_, std::move(stream));
  co_await connection.serve();
}

Task<> EnsembleMember::govern() {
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
      runtime_.mark("zookeeper.elected");
    } else if (elected_at == never) {
      elected_at = runtime_.now() + random.between(election_time_min, election_time_max);
    }
    deadline = quorum.leader() == index_ ? state_->expire_overdue() : elected_at;
  } while (co_await state_->changed().wait(deadline) != Wake::cancelled);
}

}  // namespace cuvee::fakes
