#include "fakes/zookeeper/member.h"

#include "fakes/zookeeper/client_connection.h"

namespace cuvee::fakes {
namespace {

constexpr Duration election_time_min = 200ms;
constexpr Duration election_time_max = 450ms;

}  // namespace

EnsembleMember::EnsembleMember(Runtime& runtime, std::shared_ptr<EnsembleState> state,
                               std::size_t index, Address address)
    : runtime_(runtime),
      state_(std::move(state)),
      index_(index),
      address_(std::move(address)),
      port_(runtime, {}, {.serve = std::bind_front(&EnsembleMember::serve_client, this)}),
      scope_(runtime) {}

Status EnsembleMember::start() {
  CUVEE_TRY(port_.listen(address_));
  state_->set_member(index_, &runtime_);
  scope_.spawn(elect_and_expire());
  return {};
}

Task<> EnsembleMember::drain() {
  state_->set_member(index_, nullptr);
  co_await port_.stop();
  co_await scope_.stop();
}

Task<> EnsembleMember::serve_client(PortConnectionPtr accepted) {
  ClientConnection connection(runtime_, *state_, index_, std::move(accepted));
  co_await connection.serve();
}

Task<> EnsembleMember::elect_and_expire() {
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

}  // namespace cuvee::fakes
