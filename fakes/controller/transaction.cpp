#include "fakes/controller/transaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "broker/base/probe.h"

namespace cuvee::fakes {
namespace {

constexpr int commit_attempts_max = 100;
constexpr std::size_t round_reads_max = 256;

RestError zookeeper_away(const ControllerContext& context, ZkCode code, bool was_writing = false) {
  CUVEE_PROBE("controller.zookeeper_away");
  return {503, fmt::format("The ZooKeeper of cluster '{}' is unavailable ({}). {}",
                           context.settings.cluster, to_string(code),
                           was_writing ? "The change was made whole or not at all."
                                       : "Nothing was changed.")};
}

}  // namespace

Task<RestResult<ZkReply>> Transaction::call(ZkRequest request) {
  ZkReply reply = co_await context_.session.call(std::move(request),
                                                 context_.runtime.now() + zookeeper_wait_max);
  if (!reply.ok() && reply.code != ZkCode::no_node) {
    co_return zookeeper_away(context_, reply.code);
  }
  co_return reply;
}

Task<RestResult<std::optional<std::string>>> Transaction::read(std::string path) {
  CUVEE_CO_ASSIGN(ZkReply reply, co_await call({.op = ZkOp::get, .path = path}));
  if (!reply.ok()) {
    co_return std::nullopt;
  }
  versions_.emplace(std::move(path), reply.stat.version);
  co_return std::move(reply.data);
}

Task<RestResult<bool>> Transaction::exists(std::string path) {
  CUVEE_CO_ASSIGN(const auto bytes, co_await read(std::move(path)));
  co_return bytes.has_value();
}

Task<RestResult<std::vector<std::string>>> Transaction::children(std::string parent) {
  CUVEE_CO_ASSIGN(ZkReply reply, co_await call({.op = ZkOp::children, .path = std::move(parent)}));
  std::ranges::sort(reply.children);
  co_return std::move(reply.children);
}

Task<RestResult<StringMap>> Transaction::read_children(std::string parent) {
  CUVEE_CO_ASSIGN(const auto names, co_await children(parent));
  StringMap records;
  // In rounds, so that a large table is not taken for a ZooKeeper that does not answer.
  for (auto name = names.begin(); name != names.end();) {
    std::vector<ZkRequest> reads;
    for (auto next = name; next != names.end() && reads.size() < round_reads_max; ++next) {
      reads.push_back({.op = ZkOp::get, .path = znode_child(parent, *next)});
    }
    std::vector<ZkReply> replies = co_await context_.session.call_all(
        std::move(reads), context_.runtime.now() + zookeeper_wait_max);
    for (ZkReply& reply : replies) {
      if (reply.ok()) {
        records.emplace_hint(records.end(), *name, std::move(reply.data));
      } else if (reply.code != ZkCode::no_node) {
        co_return zookeeper_away(context_, reply.code);
      }
      ++name;
    }
  }
  co_return records;
}

void Transaction::write(std::string path, std::string data) {
  const auto version = versions_.extract(path);
  writes_.push_back({.op = version ? ZkOp::set : ZkOp::create,
                     .path = std::move(path),
                     .data = std::move(data),
                     .version = version ? version.mapped() : zk_any_version});
}

void Transaction::remove(std::string path) {
  const auto version = versions_.extract(path);
  writes_.push_back({.op = ZkOp::remove,
                     .path = std::move(path),
                     .version = version ? version.mapped() : zk_any_version});
}

Task<RestResult<bool>> Transaction::commit() {
  if (writes_.empty()) {
    co_return true;
  }
  for (const auto& [path, version] : versions_) {
    writes_.push_back({.op = ZkOp::check, .path = path, .version = version});
  }
  // Giving up on a write leaves its outcome unknown, so a write gets more time than a read.
  const ZkReply reply =
      co_await context_.session.call({.op = ZkOp::multi, .steps = std::exchange(writes_, {})},
                                     context_.runtime.now() + context_.settings.session_timeout);
  switch (reply.code) {
    case ZkCode::ok:
      std::ranges::for_each(actions_, [](const auto& action) { action(); });
      co_return true;
    case ZkCode::bad_version:
    case ZkCode::no_node:
    case ZkCode::node_exists:
    case ZkCode::not_empty:
      CUVEE_PROBE("controller.commit_conflict");
      co_return false;
    default:
      co_return zookeeper_away(context_, reply.code, true);
  }
}

Task<RestReply> transact(ControllerContext& context,
                         std::function<Task<RestReply>(Transaction&)> attempt) {
  if (!context.cluster_exists) {
    std::ignore = co_await context.cluster_made.wait(context.runtime.now() + zookeeper_wait_max);
  }
  if (!context.cluster_exists) {
    co_return zookeeper_away(context, ZkCode::timed_out);
  }
  for (int attempts = 1; attempts <= commit_attempts_max; ++attempts) {
    Transaction transaction(context);
    CUVEE_CO_ASSIGN(HttpResponse response, co_await attempt(transaction));
    CUVEE_CO_ASSIGN(const bool committed, co_await transaction.commit());
    if (committed) {
      co_return response;
    }
    if (!co_await context.runtime.sleep(context.random.between(0ms, attempts * 2ms))) {
      break;
    }
  }
  co_return RestError{503, "Other writers kept changing the same records. Nothing was changed."};
}

}  // namespace cuvee::fakes
