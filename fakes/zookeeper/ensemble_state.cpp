#include "fakes/zookeeper/ensemble_state.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/probe.h"
#include "fakes/zookeeper/client_connection.h"

namespace cuvee::fakes {
namespace {

constexpr std::int32_t session_timeout_min_ms = 500;
constexpr std::int32_t session_timeout_max_ms = 600'000;

}  // namespace

void EnsembleState::set_member(std::size_t member, Runtime* runtime) {
  runtimes_[member] = runtime;
  quorum_.set_running(member, runtime != nullptr);
  // A lone server holds no election, and a new ensemble counts as long since running.
  if (const auto winner = quorum_.candidate(); winner && (quorum_.size() == 1 || !has_elected_)) {
    elect(*winner);
  }
  on_quorum_changed();
}

void EnsembleState::set_contact(const ZooKeeperEnsemble::Contact& contact) {
  quorum_.set_contact(contact);
  on_quorum_changed();
}

void EnsembleState::elect(std::size_t member) {
  quorum_.elect(member);
  has_elected_ = true;
  for (auto& [id, session] : sessions_) {
    session.last_heard = now();
  }
  changed_.notify();
}

void EnsembleState::on_quorum_changed() {
  for (ClientConnection* connection : connections_) {
    if (!quorum_.serves(connection->member())) {
      connection->drop();
    }
  }
  changed_.notify();
}

ZkHandshake EnsembleState::admit(const ZkHandshake& handshake, ClientConnection& connection) {
  std::int64_t id = handshake.session_id;
  if (id == 0) {
    id = ++last_session_;
    sessions_[id].password =
        fmt::format("{:016x}", Random::scramble(static_cast<std::uint64_t>(id)));
  } else if (!sessions_.contains(id) || sessions_[id].password != handshake.password) {
    CUVEE_PROBE("ensemble.expired_client_returns");
    return {};
  }
  drop_connections_of(id);
  connections_.push_back(&connection);
  const std::int32_t timeout_ms =
      std::clamp(handshake.timeout_ms, session_timeout_min_ms, session_timeout_max_ms);
  Session& session = sessions_[id];
  session.client = connection.client();
  session.timeout = std::chrono::milliseconds(timeout_ms);
  session.last_heard = now();
  changed_.notify();
  return {.timeout_ms = timeout_ms, .session_id = id, .password = session.password};
}

void EnsembleState::touch(std::int64_t session) {
  if (const auto found = sessions_.find(session); found != sessions_.end()) {
    found->second.last_heard = now();
  }
}

void EnsembleState::end_session(std::int64_t session) {
  sessions_.erase(session);
  drop_connections_of(session);
  commit({.op = zk_op::close}, session);
}

void EnsembleState::drop_connections_of(std::int64_t session) {
  for (ClientConnection* connection : connections_) {
    if (connection->session() == session) {
      connection->drop();
    }
  }
}

Instant EnsembleState::expire_overdue() {
  Instant next = never;
  for (auto entry = sessions_.begin(); entry != sessions_.end();) {
    const auto& [id, session] = *entry++;
    const Instant due = session.last_heard + session.timeout;
    if (due > now()) {
      next = std::min(next, due);
    } else {
      CUVEE_PROBE("ensemble.session_timed_out");
      runtimes_[*quorum_.leader()]->mark({EventKind::zookeeper_expire, session.client});
      end_session(id);
    }
  }
  return next;
}

std::size_t EnsembleState::expire(std::string_view client) {
  const std::size_t before = sessions_.size();
  for (auto entry = sessions_.begin(); entry != sessions_.end();) {
    if (const auto& [id, session] = *entry++; session.client == client) {
      end_session(id);
    }
  }
  return before - sessions_.size();
}

ZkReply EnsembleState::commit(ZkRequest request, std::int64_t session) {
  const Runtime* runtime = timekeeper();
  const ZkTransaction transaction{std::move(request), session,
                                  runtime ? runtime->time_of_day().time_since_epoch().count() : 0};
  ZkTree::Outcome outcome = tree_.apply(transaction);
  if (outcome.events.empty()) {
    return std::move(outcome.reply);
  }
  for (auto& [client, view] : lagging_) {
    view.backlog.emplace_back(now(), transaction);
    catch_up(client, view, now() - view.lag);
  }
  for (ClientConnection* connection : connections_) {
    if (lagging_.contains(connection->client())) {
      connection->wake();
    } else {
      connection->on_changes(outcome.events);
    }
  }
  report(outcome.events);
  return std::move(outcome.reply);
}

void EnsembleState::report(const std::vector<ZkEvent>& events) const {
  for (const ZkEvent& event : events) {
    if (observer_ && event.kind != ZkEvent::Kind::children_changed) {
      const ZkTree::Node* node = tree_.find(event.path);
      observer_(event.path, node ? &node->data : nullptr);
    }
  }
}

const ZkTree& EnsembleState::view_of(std::string_view client) {
  const auto found = lagging_.find(client);
  if (found == lagging_.end()) {
    return tree_;
  }
  catch_up(client, found->second, now() - found->second.lag);
  return found->second.tree;
}

Instant EnsembleState::next_change_for(std::string_view client) const {
  const auto found = lagging_.find(client);
  if (found == lagging_.end() || found->second.backlog.empty()) {
    return never;
  }
  return found->second.backlog.front().first + found->second.lag;
}

void EnsembleState::catch_up(std::string_view client, LaggingView& view, Instant committed_by) {
  for (; !view.backlog.empty() && view.backlog.front().first <= committed_by;
       view.backlog.pop_front()) {
    const ZkTree::Outcome outcome = view.tree.apply(view.backlog.front().second);
    for (ClientConnection* connection : connections_) {
      if (connection->client() == client) {
        connection->on_changes(outcome.events);
      }
    }
  }
}

void EnsembleState::set_lag(const std::string& client, Duration lag) {
  const auto found = lagging_.find(client);
  if (found == lagging_.end()) {
    if (lag > 0s) {
      lagging_.emplace(client, LaggingView{.lag = lag, .tree = tree_});
    }
    return;
  }
  found->second.lag = lag;
  if (lag <= 0s) {
    catch_up(client, found->second, never);
    lagging_.erase(found);
  }
  for (ClientConnection* connection : connections_) {
    connection->wake();
  }
}

Runtime* EnsembleState::timekeeper() const {
  const auto up = std::ranges::find_if(runtimes_, [](const Runtime* runtime) { return runtime; });
  return up != runtimes_.end() ? *up : nullptr;
}

Instant EnsembleState::now() const {
  const Runtime* runtime = timekeeper();
  return runtime ? runtime->now() : Instant{};
}

}  // namespace cuvee::fakes
