#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "fakes/zookeeper/ensemble.h"

namespace cuvee::fakes {

/// Which members of an ensemble run, which reach each other, and so who may lead and who may serve.
class Quorum {
 public:
  explicit Quorum(std::size_t size);

  /// set_running() and set_contact() depose a leader that is left without a majority.
  void set_running(std::size_t member, bool running);
  void set_contact(const ZooKeeperEnsemble::Contact& contact);
  /// The member that would win an election. Nothing if there is a leader, or none can be elected.
  [[nodiscard]] std::optional<std::size_t> candidate() const;
  void elect(std::size_t member);

  [[nodiscard]] std::size_t size() const { return running_.size(); }
  [[nodiscard]] std::optional<std::size_t> leader() const { return leader_; }
  [[nodiscard]] bool serves(std::size_t member) const {
    return leader_ && can_follow(member, *leader_);
  }

 private:
  [[nodiscard]] bool can_follow(std::size_t member, std::size_t leader) const;
  [[nodiscard]] bool has_majority(std::size_t leader) const;
  void review();

  std::vector<bool> running_;
  std::vector<std::vector<bool>> contact_;
  std::optional<std::size_t> leader_;
};

}  // namespace cuvee::fakes
