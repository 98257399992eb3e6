#include "broker/live/zookeeper_call.h"

#include <memory>
#include <vector>

namespace cuvee {
namespace {

/// The digits that a sequential create adds to a path, with their sign and the closing zero.
constexpr std::size_t sequence_suffix_size = 12;

/// The context that a completion callback gets, and then owns.
struct CompletionContext {
  ZkRequest request;
  std::function<void(ZkReply)> done;
  // The C client writes a multi's results here.
  std::vector<zoo_op_result_t> results;
  std::vector<std::string> paths;
  std::vector<Stat> stats;
};

ZkCode to_zk_code(int code) {
  switch (code) {
    case ZOPERATIONTIMEOUT:
    case ZRUNTIMEINCONSISTENCY:
    case ZSYSTEMERROR:
    case ZCLOSING:
    case ZSESSIONMOVED:
    case ZTHROTTLEDOP:
      return ZkCode::connection_loss;
    case ZINVALIDSTATE:
      return ZkCode::session_expired;
    default:
      return ZkCode{code};
  }
}

ZkStat to_zk_stat(const Stat& stat) {
  return {stat.czxid,      stat.mzxid,       stat.ctime,    stat.mtime,
          stat.version,    stat.cversion,    stat.aversion, stat.ephemeralOwner,
          stat.dataLength, stat.numChildren, stat.pzxid};
}

void complete_call(const void* context, int code, ZkReply reply) {
  const std::unique_ptr<const CompletionContext> call(
      static_cast<const CompletionContext*>(context));
  reply.code = to_zk_code(code);
  call->done(std::move(reply));
}

void on_nothing(int code, const void* context) { complete_call(context, code, {}); }

void on_path(int code, const char* path, const void* context) {
  complete_call(context, code, {.path = code == ZOK && path != nullptr ? path : ""});
}

void on_stat(int code, const Stat* stat, const void* context) {
  complete_call(context, code, {.stat = code == ZOK ? to_zk_stat(*stat) : ZkStat{}});
}

void on_data(int code, const char* data, int size, const Stat* stat, const void* context) {
  ZkReply reply;
  if (code == ZOK) {
    reply.data = size > 0 ? std::string(data, size) : "";
    reply.stat = to_zk_stat(*stat);
  }
  complete_call(context, code, std::move(reply));
}

void on_children(int code, const String_vector* names, const void* context) {
  ZkReply reply;
  if (code == ZOK && names->count > 0) {
    reply.children.assign(names->data, names->data + names->count);
  }
  complete_call(context, code, std::move(reply));
}

void on_multi(int code, const void* context) {
  const auto& call = *static_cast<const CompletionContext*>(context);
  ZkReply reply;
  for (std::size_t index = 0; is_from_server(to_zk_code(code)) && index < call.results.size();
       ++index) {
    ZkReply& step = reply.steps.emplace_back(ZkReply{.code = ZkCode{call.results[index].err}});
    if (code == ZOK) {
      step.path = call.paths[index].substr(0, call.paths[index].find('\0'));
      step.stat = to_zk_stat(call.stats[index]);
    }
  }
  complete_call(context, code, std::move(reply));
}

int create_mode(const ZkRequest& request) {
  return (request.ephemeral ? ZOO_EPHEMERAL : 0) | (request.sequential ? ZOO_SEQUENCE : 0);
}

int size_as_int(const std::string& bytes) { return static_cast<int>(bytes.size()); }

int submit_multi(zhandle_t* handle, CompletionContext& call) {
  const std::size_t count = call.request.steps.size();
  std::vector<zoo_op_t> operations(count);
  call.results.resize(count);
  call.paths.resize(count);
  call.stats.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    const ZkRequest& step = call.request.steps[index];
    zoo_op_t* operation = &operations[index];
    const char* path = step.path.c_str();
    if (step.op == ZkOp::create) {
      std::string& created = call.paths[index];
      created.resize(step.path.size() + sequence_suffix_size);
      zoo_create_op_init(operation, path, step.data.data(), size_as_int(step.data),
                         &ZOO_OPEN_ACL_UNSAFE, create_mode(step), created.data(),
                         size_as_int(created));
    } else if (step.op == ZkOp::set) {
      zoo_set_op_init(operation, path, step.data.data(), size_as_int(step.data), step.version,
                      &call.stats[index]);
    } else if (step.op == ZkOp::remove) {
      zoo_delete_op_init(operation, path, step.version);
    } else if (step.op == ZkOp::check) {
      zoo_check_op_init(operation, path, step.version);
    } else {
      return ZUNIMPLEMENTED;
    }
  }
  return zoo_amulti(handle, static_cast<int>(count), operations.data(), call.results.data(),
                    on_multi, &call);
}

int submit_request(zhandle_t* handle, CompletionContext& call) {
  const ZkRequest& request = call.request;
  const char* path = request.path.c_str();
  const int watch = request.watch ? 1 : 0;
  switch (request.op) {
    case ZkOp::create:
      return zoo_acreate(handle, path, request.data.data(), size_as_int(request.data),
                         &ZOO_OPEN_ACL_UNSAFE, create_mode(request), on_path, &call);
    case ZkOp::remove:
      return zoo_adelete(handle, path, request.version, on_nothing, &call);
    case ZkOp::exists:
      return zoo_aexists(handle, path, watch, on_stat, &call);
    case ZkOp::get:
      return zoo_aget(handle, path, watch, on_data, &call);
    case ZkOp::set:
      return zoo_aset(handle, path, request.data.data(), size_as_int(request.data), request.version,
                      on_stat, &call);
    case ZkOp::children:
      return zoo_aget_children(handle, path, watch, on_children, &call);
    case ZkOp::sync:
      return zoo_async(handle, path, on_path, &call);
    case ZkOp::multi:
      return submit_multi(handle, call);
    default:
      return ZUNIMPLEMENTED;
  }
}

}  // namespace

void submit_zookeeper_call(zhandle_t* handle, ZkRequest request,
                           std::function<void(ZkReply)> done) {
  auto* call = new CompletionContext{.request = std::move(request), .done = std::move(done)};
  if (const int refusal = submit_request(handle, *call); refusal != ZOK) {
    complete_call(call, refusal, {});
  }
}

}  // namespace cuvee
