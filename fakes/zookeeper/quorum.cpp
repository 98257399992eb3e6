#include "fakes/zookeeper/quorum.h"

#include "broker/base/probe.h"

namespace cuvee::fakes {

Quorum::Quorum(std::size_t size) : running_(size), contact_(size, std::vector<bool>(size, true)) {}

void Quorum::set_running(std::size_t member, bool running) {
  running_[member] = running;
  review();
}

void Quorum::set_contact(const ZooKeeperEnsemble::Contact& contact) {
  for (std::size_t from = 0; from < size(); ++from) {
    for (std::size_t to = 0; to < size(); ++to) {
      contact_[from][to] = contact(from, to);
    }
  }
  review();
}

std::optional<std::size_t> Quorum::candidate() const {
  // As in ZooKeeper, among members with equal data the highest number wins.
  for (std::size_t member = size(); !leader_ && member-- > 0;) {
    if (has_majority(member)) {
      return member;
    }
  }
  return std::nullopt;
}

void Quorum::elect(std::size_t member) { leader_ = member; }

bool Quorum::can_follow(std::size_t member, std::size_t leader) const {
  return running_[member] && running_[leader] && contact_[member][member] &&
         contact_[leader][leader] && contact_[member][leader] && contact_[leader][member];
}

bool Quorum::has_majority(std::size_t leader) const {
  std::size_t followers = 0;
  for (std::size_t member = 0; member < size(); ++member) {
    followers += can_follow(member, leader) ? 1 : 0;
  }
  return followers * 2 > size();
}

void Quorum::review() {
  if (leader_ && !has_majority(*leader_)) {
    CUVEE_PROBE("ensemble.leader_deposed");
    leader_.reset();
  }
}

}  // namespace cuvee::fakes
