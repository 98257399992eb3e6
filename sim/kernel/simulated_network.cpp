#include "sim/kernel/simulated_network.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

namespace cuvee::sim {
namespace {

class PipeEnd final : public Transport {
 public:
  ~PipeEnd() override { part({Failure::closed, "Connection closed"}); }

  void join(PipeEnd& other) {
    other_ = &other;
    other.other_ = this;
    remote = other.local;
    other.remote = local;
    peer = to_string(remote);
    other.peer = to_string(local);
  }

  void attach(Receiver& receiver) override {
    receiver_ = &receiver;
    if (!unread_.empty()) {
      receiver.on_bytes(std::exchange(unread_, {}));
    }
    if (end_) {
      receiver.on_end(*end_);
    }
  }
  void send(std::string bytes) override {
    if (other_ == nullptr) {
      return;
    }
    if (other_->receiver_ != nullptr) {
      other_->receiver_->on_bytes(bytes);
    } else {
      other_->unread_ += bytes;
    }
  }
  [[nodiscard]] std::size_t backlog() const override { return 0; }
  void set_receiving(bool /*receiving*/) override {}
  void reset() override { part({Failure::reset, "Connection reset"}); }

 private:
  void part(const Error& reason) {
    if (PipeEnd* other = std::exchange(other_, nullptr)) {
      other->other_ = nullptr;
      other->end_ = reason;
      if (other->receiver_ != nullptr) {
        other->receiver_->on_end(reason);
      }
    }
  }

  PipeEnd* other_ = nullptr;
  Receiver* receiver_ = nullptr;
  std::string unread_;
  std::optional<Error> end_;
};

}  // namespace

class SimulatedNetwork::Dial final : public Pending, public Alarm {
 public:
  Dial(SimulatedNetwork& network, Address address, DialHandler handler)
      : network_(network), address_(std::move(address)), handler_(std::move(handler)) {}

 private:
  void ring() override {
    // The handler is moved out first, because calling it may destroy this object.
    const DialHandler handler = std::move(handler_);
    const auto port = network_.ports_.find(address_);
    if (port == network_.ports_.end()) {
      handler(Error{Failure::refused, fmt::format("Connection refused: {}", to_string(address_))});
      return;
    }
    const AcceptHandler accept = port->second;
    auto caller = std::make_unique<PipeEnd>();
    auto callee = std::make_unique<PipeEnd>();
    caller->local = {fmt::format("caller-{}", ++network_.connections_made_), 1};
    callee->local = address_;
    caller->join(*callee);
    handler(std::move(caller));
    accept(std::move(callee));
  }

  SimulatedNetwork& network_;
  Address address_;
  DialHandler handler_;
};

class SimulatedNetwork::Port final : public Pending {
 public:
  Port(SimulatedNetwork& network, Address address)
      : network_(network), address_(std::move(address)) {}
  ~Port() override { network_.ports_.erase(address_); }

 private:
  SimulatedNetwork& network_;
  Address address_;
};

std::unique_ptr<Pending> SimulatedNetwork::dial(const Address& address, DialHandler handler) {
  auto dial = std::make_unique<Dial>(*this, address, std::move(handler));
  loop_.set(*dial, world_.now());
  return dial;
}

Result<Network::Listening> SimulatedNetwork::listen(const Address& address, AcceptHandler handler) {
  Address bound = address;
  if (bound.port == 0) {
    bound.port = ++last_picked_port_;
  }
  if (!ports_.emplace(bound, std::move(handler)).second) {
    return invalid(fmt::format("cannot listen on {}: Address already in use", to_string(bound)));
  }
  return Listening{bound, std::make_unique<Port>(*this, bound)};
}

}  // namespace cuvee::sim
