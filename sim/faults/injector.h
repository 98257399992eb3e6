#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "broker/runtime/scope.h"

#include "sim/faults/grammar.h"
#include "sim/kernel/links.h"

namespace cuvee::sim {

class Testbed;

/// The condition of the links when no fault is on them. An absent field counts as zero on real
/// sockets, and has a default in simulation.
struct NetworkSpec {
  std::optional<Duration> local;      ///< The one-way latency within a cluster and to the client.
  std::optional<Duration> remote;     ///< The one-way latency between clusters.
  std::optional<int> jitter_percent;  ///< Up to this share of the latency is added to each write.
  std::optional<int> split_percent;   ///< The share of writes that arrive in two reads.

  /// Fills the absent fields with 1 ms, 20 ms, 10% and 3%.
  [[nodiscard]] NetworkSpec with_simulation_defaults() const;
};

/// A fault that is in force, with its names resolved to nodes.
struct ActiveFault {
  std::uint64_t id = 0;
  Fault fault;
  NodeSet nodes;                ///< The target's nodes, less any healed or started since.
  NodeSet peers;                ///< The nodes at the other ends of the faulty links.
  std::optional<TaskId> timer;  ///< The task that ends a fault with `for`.
};

/// Keeps the list of the faults in force, and gives them their effect. After each change it works
/// out the state of every link and node from the whole list, so faults that overlap compose, and
/// the end of one does not lift another. Delays add up, and the lowest rate holds. Faults that act
/// inside a program are left to the Host. It marks `fault.begin` and `fault.end` as the client.
class Injector {
 public:
  /// Gives their effect to the faults that act inside a program.
  class Host {
   public:
    /// Called after each change of in_force().
    virtual void faults_changed() = 0;
    /// Whether a fault with `times` has been used up at each of its nodes.
    [[nodiscard]] virtual bool is_spent(const ActiveFault& active) const = 0;
    virtual void expire_sessions(const NodeSet& nodes, const std::string& cluster) = 0;

   protected:
    ~Host() = default;
  };

  /// The testbed must have a node for each member of the roster. The testbed, the roster and the
  /// host must outlive the injector.
  Injector(Testbed& testbed, const Roster& roster, Host& host, NetworkSpec network);
  ~Injector();

  /// Ends once the fault is in force, which for a `stop` is after the drain. It fails if the fault
  /// does not suit the roster, or a node cannot start.
  Task<Status> apply(Fault fault);
  /// Arranges to apply the fault once, at the instant of the next event that matches the trigger.
  [[nodiscard]] Status arm(Fault fault, const Trigger& trigger);
  /// Drops the faults that are armed and never fired, and says what they were.
  std::vector<std::string> disarm();
  /// Starts a node for the first time, unless a fault holds it down.
  Status boot(const std::string& node);

  [[nodiscard]] const std::list<ActiveFault>& in_force() const { return in_force_; }
  [[nodiscard]] LinkCondition condition(const std::string& from, const std::string& to) const;
  [[nodiscard]] bool is_under(FaultKind kind, const std::string& node) const;
  /// Adds up the amounts of the faults of that kind on the node.
  [[nodiscard]] Duration total(FaultKind kind, const std::string& node) const;

 private:
  struct Armed {
    Fault fault;
    Trigger trigger;
    NodeSet watched;
  };

  Result<ActiveFault> resolve(const Fault& fault) const;
  /// Takes the nodes out of the faults of the given kinds, or of every fault if `kinds` is empty.
  void release(const NodeSet& nodes, std::initializer_list<FaultKind> kinds);
  /// Drops the faults that are over.
  void forget(const std::function<bool(const ActiveFault&)>& is_over);
  /// Makes the links, the nodes and the host agree with in_force().
  Status enforce();
  Status enforce_on(const std::string& name);
  Task<> stop_node(std::string name);
  Task<> end_later(std::uint64_t id, Duration duration);
  Task<> fire(Fault fault);
  void on_event(const TraceEvent& event);

  Testbed& testbed_;
  const Roster& roster_;
  Host& host_;
  NetworkSpec network_;
  std::uint64_t last_id_ = 0;
  std::list<ActiveFault> in_force_;
  std::list<Armed> armed_;
  NodeSet booted_;
  NodeSet stopping_;
  Signal stopped_;
  Trace::Subscription subscription_;
  Scope scope_;
};

}  // namespace cuvee::sim
