#include "sim/kernel/node.h"

#include "sim/kernel/testbed.h"

namespace cuvee::sim {

Node::Node(Testbed& testbed, std::string name, ProgramFactory factory)
    : testbed_(testbed),
      name_(std::move(name)),
      factory_(std::move(factory)),
      network_(testbed.links().network_of(name_)) {}

Node::~Node() { end({}); }

Status Node::start() {
  if (is_up()) {
    return {};
  }
  testbed_.trace().mark(name_, {EventKind::node_start});
  runtime_ = testbed_.make_runtime(name_, ++starts_, *network_);
  runtime_->set_skew(skew_);
  program_ = factory_(*runtime_);
  Status started = program_->start();
  if (!started) {
    runtime_->log(LogLevel::error, started.error().message);
    end(EventKind::node_crash);
  }
  return started;
}

Task<> Node::stop() {
  if (!is_up()) {
    co_return;
  }
  resume();
  if (!draining_) {
    testbed_.trace().mark(name_, {EventKind::node_drain});
    draining_.emplace(*runtime_).spawn(drain());
  }
  const std::uint64_t life = starts_;
  while (is_up() && starts_ == life) {
    if (drained_) {
      end(EventKind::node_stop);
    } else if (co_await changed_.wait() == Wake::cancelled) {
      co_return;
    }
  }
}

Task<> Node::drain() {
  co_await program_->drain();
  drained_ = true;
  changed_.notify();
}

void Node::crash() { end(EventKind::node_crash); }

void Node::end(std::optional<EventKind> event) {
  if (!is_up()) {
    return;
  }
  runtime_->cut_off();
  draining_.reset();
  program_.reset();
  runtime_.reset();
  paused_ = false;
  drained_ = false;
  changed_.notify();
  if (event) {
    testbed_.trace().mark(name_, {*event});
  }
}

void Node::pause() {
  if (is_up() && !std::exchange(paused_, true)) {
    runtime_->pause();
    testbed_.trace().mark(name_, {EventKind::node_pause});
  }
}

void Node::resume() {
  if (std::exchange(paused_, false)) {
    runtime_->resume();
    testbed_.trace().mark(name_, {EventKind::node_resume});
  }
}

void Node::set_skew(std::chrono::milliseconds skew) {
  skew_ = skew;
  if (is_up()) {
    runtime_->set_skew(skew);
  }
}

}  // namespace cuvee::sim
