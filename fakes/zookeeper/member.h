#pragma once

#include <cstddef>
#include <memory>

#include "broker/runtime/port.h"
#include "broker/runtime/program.h"
#include "broker/runtime/runtime.h"
#include "fakes/zookeeper/ensemble_state.h"

namespace cuvee::fakes {

/// One ZooKeeper server: it takes connections, stands for election, and as leader expires sessions.
class EnsembleMember final : public Program {
 public:
  EnsembleMember(Runtime& runtime, std::shared_ptr<EnsembleState> state, std::size_t index,
                 Address address);
  ~EnsembleMember() override { state_->set_member(index_, nullptr); }

  Status start() override;
  [[nodiscard]] bool is_ready() const override { return state_->quorum().serves(index_); }
  Task<> drain() override;

 private:
  Task<> serve_client(PortConnectionPtr accepted);
  Task<> elect_and_expire();

  Runtime& runtime_;
  std::shared_ptr<EnsembleState> state_;
  std::size_t index_;
  Address address_;
  Port port_;
  Scope scope_;
};

}  // namespace cuvee::fakes
