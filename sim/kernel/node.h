#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "broker/runtime/program.h"
#include "broker/runtime/runtime.h"

namespace cuvee::sim {

class Testbed;

/// Builds a node's program, at each start. What it captures is the node's disk: it outlives
/// crashes.
using ProgramFactory = std::function<std::unique_ptr<Program>(Runtime&)>;

/// A machine that can be started, stopped, crashed and frozen. Call it from the harness, never from
/// a task of this node.
class Node {
 public:
  Node(Testbed& testbed, std::string name, ProgramFactory factory);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  /// Does nothing if it is up.
  Status start();
  /// Thaws the program, lets it drain, and ends it. Does nothing if it is down.
  Task<> stop();
  /// Cuts the program off and then destroys it, so that no destructor is heard. Its sockets close.
  void crash();
  /// Frozen, with its sockets open.
  void pause();
  void resume();
  /// Lasts across restarts.
  void set_skew(std::chrono::milliseconds skew);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_up() const { return runtime_ != nullptr; }
  [[nodiscard]] bool is_paused() const { return paused_; }
  /// Both are null while it is down.
  [[nodiscard]] Runtime* runtime() const { return runtime_.get(); }
  [[nodiscard]] Program* program() const { return program_.get(); }

 private:
  Task<> drain();
  void end(std::string_view event);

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
