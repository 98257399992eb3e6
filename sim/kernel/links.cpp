#include "sim/kernel/links.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/containers.h"
#include "sim/kernel/link.h"

namespace cuvee::sim {

/// A node's open port. It tells callers in this process from those outside.
class Links::Port final : public Pending {
 public:
  Port(Links& links, std::string node, Network::AcceptHandler handler)
      : links_(links), node_(std::move(node)), handler_(std::move(handler)) {}
  ~Port() override {
    if (listening_.pending) {
      links_.ports_.erase(listening_.address);
    }
  }

  Result<Address> open(const Address& address) {
    const auto on_accept = [this](TransportPtr transport) {
      unnamed_.push_back(std::move(transport));
      admit();
    };
    const Address bound{links_.listen_host_.value_or(address.host), address.port};
    CUVEE_ASSIGN(listening_, links_.world_.network().listen(bound, on_accept));
    listening_.address.host = address.host;
    links_.ports_[listening_.address] = this;
    links_.name_address(listening_.address, node_);
    return listening_.address;
  }

  /// A caller is known by its source port only once its dial has completed, which on real sockets
  /// can be after the accept. So an unidentified connection waits for the dials that are under way.
  void admit();

 private:
  Links& links_;
  std::string node_;
  Network::AcceptHandler handler_;
  std::vector<TransportPtr> unnamed_;
  Network::Listening listening_;
};

/// A handshake: one trip to the callee, the real dial, and one trip back.
class Links::Dial final : public Pending {
 public:
  Dial(Links& links, const std::string& caller, const Address& address,
       Network::DialHandler handler)
      : links_(links),
        connection_{++links.last_id_, caller, links.node_at(caller, address), address},
        there_(links.path(caller, connection_.callee)),
        back_(links.path(connection_.callee, caller)),
        handler_(std::move(handler)),
        alarm_([this] { arrive(); }) {
    links_.dials_[connection_.id] = this;
    travel();
  }
  ~Dial() override {
    links_.dials_.erase(connection_.id);
    if (dialling_) {
      dialling_.reset();
      tell_port();
    }
  }

  /// Restarts the current trip of the handshake. Silence in either direction stops it.
  void travel() {
    if (dialling_ || !handler_) {
      return;
    }
    if (there_.condition.silent || back_.condition.silent) {
      alarm_.clear();
      return;
    }
    Path& path = outcome_ ? back_ : there_;
    const Duration trip = path.condition.latency + path.random.between(0s, path.condition.jitter);
    links_.loop_.set(alarm_, links_.world_.now() + trip);
  }

  [[nodiscard]] bool is_dialling(const Address& address) const {
    return dialling_ && connection_.address == address;
  }

 private:
  void arrive() {
    if (outcome_) {
      Result<TransportPtr> outcome = std::move(*outcome_);
      std::exchange(handler_, nullptr)(std::move(outcome));
    } else if (there_.condition.refused || back_.condition.refused) {
      answer(Error{Failure::refused,
                   fmt::format("Connection refused: {}", to_string(connection_.address))});
    } else {
      dialling_ = links_.world_.network().dial(
          connection_.address,
          [this](Result<TransportPtr> far_end) { answer(std::move(far_end)); });
    }
  }

  void answer(Result<TransportPtr> far_end) {
    dialling_.reset();
    if (far_end) {
      if (links_.ports_.contains(connection_.address)) {
        links_.callers_[(*far_end)->local] = connection_.caller;
      }
      outcome_.emplace(links_.wrap_in_link(std::move(*far_end), connection_, Direction::to_callee));
    } else {
      links_.trace_.traffic(connection_.caller, "net.refused", connection_.callee, connection_.id);
      outcome_.emplace(far_end.error());
    }
    tell_port();
    travel();
  }

  void tell_port() {
    if (const auto port = links_.ports_.find(connection_.address); port != links_.ports_.end()) {
      port->second->admit();
    }
  }

  Links& links_;
  Connection connection_;
  Path& there_;
  Path& back_;
  Network::DialHandler handler_;
  std::unique_ptr<Pending> dialling_;
  std::optional<Result<TransportPtr>> outcome_;
  CallbackAlarm alarm_;
};

void Links::Port::admit() {
  const auto is_dialled = [this] {
    return std::ranges::any_of(links_.dials_, [this](const auto& dial) {
      return dial.second->is_dialling(listening_.address);
    });
  };
  for (TransportPtr& transport : std::exchange(unnamed_, {})) {
    if (auto caller = links_.callers_.extract(transport->remote)) {
      transport->peer = std::move(caller.mapped());
      handler_(std::move(transport));
    } else if (is_dialled()) {
      unnamed_.push_back(std::move(transport));
    } else {
      Connection connection{++links_.last_id_, std::string(outside_name), node_,
                            listening_.address};
      handler_(
          links_.wrap_in_link(std::move(transport), std::move(connection), Direction::to_caller));
    }
  }
}

class Links::NodeNetwork final : public Network {
 public:
  NodeNetwork(Links& links, std::string node) : links_(links), node_(std::move(node)) {}

  std::unique_ptr<Pending> dial(const Address& address, DialHandler handler) override {
    return std::make_unique<Dial>(links_, node_, address, std::move(handler));
  }

  Result<Listening> listen(const Address& address, AcceptHandler handler) override {
    auto port = std::make_unique<Port>(links_, node_, std::move(handler));
    CUVEE_ASSIGN(Address bound, port->open(address));
    return Listening{std::move(bound), std::move(port)};
  }

 private:
  Links& links_;
  std::string node_;
};

Links::Links(World& world, Trace& trace, Random random)
    : world_(world),
      trace_(trace),
      random_(random),
      loop_(world.events(), random.derive("event order").next()),
      conditions_([](const std::string&, const std::string&) { return LinkCondition{}; }) {}

Links::~Links() = default;

std::unique_ptr<Network> Links::network_of(std::string node) {
  return std::make_unique<NodeNetwork>(*this, std::move(node));
}

void Links::name_address(const Address& address, std::string node) {
  nodes_[address] = std::move(node);
}

void Links::set_conditions(Conditions conditions) {
  conditions_ = std::move(conditions);
  for (auto& [ends, path] : paths_) {
    path.condition = conditions_(ends.first, ends.second);
    if (path.condition.bytes_per_second == 0) {
      path.busy_until = {};
    }
  }
  for (const auto& [id, link] : links_) {
    link->conditions_changed();
  }
  for (const auto& [id, dial] : dials_) {
    dial->travel();
  }
}

std::vector<Connection> Links::open_connections() const {
  return transformed(links_, [](const auto& entry) { return entry.second->connection(); });
}

Path& Links::path(const std::string& from, const std::string& to) {
  auto found = paths_.find({from, to});
  if (found == paths_.end()) {
    Path path{conditions_(from, to), random_.derive(from).derive(to)};
    found = paths_.emplace(std::pair(from, to), path).first;
  }
  return found->second;
}

std::string Links::node_at(const std::string& caller, const Address& address) const {
  if (const auto found = nodes_.find(address); found != nodes_.end()) {
    return found->second;
  }
  const std::string name = namer_ ? namer_(caller, address) : "";
  return name.empty() ? to_string(address) : name;
}

TransportPtr Links::wrap_in_link(TransportPtr transport, Connection connection, Direction near) {
  auto& link = links_[connection.id];
  link = std::make_unique<Link>(*this, std::move(transport), std::move(connection), near);
  TransportPtr near_end = link->make_near_end();
  link->conditions_changed();
  return near_end;
}

}  // namespace cuvee::sim
