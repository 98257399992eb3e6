#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "broker/runtime/program.h"
#include "broker/runtime/runtime.h"

namespace cuvee::sim {

class Testbed;

/// Builds a node's program at each start. What the factory captures survives crashes, and so serves
/// as the node's disk.
using ProgramFactory = std::function<std::unique_ptr<Program>(Runtime&)>;

/// A machine that runs one Program, and can be started, stopped, crashed and paused. Each start
/// gets a new Runtime and a new Program, so nothing in memory survives a crash. Call it from the
/// harness, never from a task of this node.
class Node {
 public:
  Node(Testbed& testbed, std::string name, ProgramFactory factory);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  /// Starts the program, unless the node is up.
  Status start();
  /// Resumes the program if it is paused, lets it drain, and ends it. Does nothing if the node is
  /// down.
  Task<> stop();
  /// Cuts the program off and then destroys it, so that its destructors have no effect on other
  /// nodes. Its sockets close.
  void crash();
  /// Freezes the program, and leaves its sockets open.
  void pause();
  void resume();
  /// Shifts the node's time of day. The skew lasts across restarts.
  void set_skew(std::chrono::milliseconds skew);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_up() const { return runtime_ != nullptr; }
  [[nodiscard]] bool is_paused() const { return paused_; }
  /// The runtime and the program are null while the node is down.
  [[nodiscard]] Runtime* runtime() const { return runtime_.get(); }
  [[nodiscard]] Program* program() const { return program_.get(); }

 private:
  Task<> drain();
  void end(std::optional<EventKind> event);

  Testbed& testbed_;
  std::string name_;
  ProgramFactory factory_;
  std::unique_ptr<Network> network_;
  std::uint64_t starts_ = 0;
  std::chrono::milliseconds skew_{0};
  bool paused_ = false;
  bool drained_ = false;
  Signal changed_;
  std::unique_ptr<Runtime> runtime_;
  std::unique_ptr<Program> program_;
  std::optional<Scope> draining_;
};

}  // namespace cuvee::sim
