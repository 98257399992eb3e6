#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "broker/helix/cluster_paths.h"
#include "broker/helix/record_work.h"
#include "broker/http/http.h"
#include "broker/zookeeper/zookeeper_session.h"
#include "fakes/controller/controller.h"

namespace cuvee::fakes {

/// How long a controller waits for ZooKeeper to answer one read.
inline constexpr Duration zookeeper_wait_max = 4s;

/// What the parts of one running controller share.
struct ControllerContext {
  Runtime& runtime;
  const ControllerSettings& settings;
  ClusterPaths paths;
  ZkSession& session;
  ControllerDisk& disk;
  Random random;
  std::int64_t last_name_time_ms = 0;  ///< The time in the last segment name that was generated.
  bool cluster_exists = false;         ///< Whether the cluster's znodes have been seen or made.
  Signal cluster_made;
};

struct RestError {
  int status = 500;  ///< The HTTP status.
  std::string message;
};

template <class T>
using RestResult = Result<T, RestError>;
using RestStatus = RestResult<void>;
using RestReply = RestResult<HttpResponse>;

/// Gives a failure an HTTP status, and puts `preface` before its message.
template <class T>
RestResult<T> or_refuse(int status, Result<T> result, const std::string& preface = {}) {
  if (!result) {
    return RestError{status, preface + result.error().message};
  }
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return *std::move(result);
  }
}

/// An optimistic transaction on ZooKeeper. Reads go straight to ZooKeeper, and do not see this
/// transaction's own writes. Writes are held back until commit(), which makes them all together,
/// and only if no record that was read by its path has changed since.
class Transaction {
 public:
  explicit Transaction(ControllerContext& context) : context_(context) {}

  [[nodiscard]] ControllerContext& context() const { return context_; }
  [[nodiscard]] const ClusterPaths& paths() const { return context_.paths; }

  /// Reads and decodes a record, if it exists. A record that cannot be decoded is HTTP 500.
  template <class Model>
  Task<RestResult<std::optional<Model>>> find(std::string path) {
    CUVEE_CO_ASSIGN(std::optional<std::string> bytes, co_await read(path));
    if (!bytes) {
      co_return std::nullopt;
    }
    Result<Model> decoded = co_await decode_off_loop<Model>(context_.runtime, *std::move(bytes));
    CUVEE_CO_ASSIGN(Model model, or_refuse(500, std::move(decoded), path + ": "));
    co_return std::move(model);
  }
  template <class Model>
  Task<RestResult<Model>> get(std::string path, RestError when_absent) {
    CUVEE_CO_ASSIGN(std::optional<Model> model, co_await find<Model>(std::move(path)));
    if (!model) {
      co_return when_absent;
    }
    co_return std::move(*model);
  }
  /// Reads and decodes the children's records, in the order of their names. Records that cannot be
  /// decoded are left out.
  template <class Model>
  Task<RestResult<std::vector<Model>>> find_all(std::string parent) {
    CUVEE_CO_ASSIGN(StringMap records, co_await read_children(std::move(parent)));
    const std::size_t effort = records.size();
    auto work = [records = std::move(records)](const StopFlag&) {
      std::vector<Model> models;
      for (const auto& [name, bytes] : records) {
        if (Result<Model> model = decode_as<Model>(bytes)) {
          models.push_back(*std::move(model));
        }
      }
      return models;
    };
    co_return or_refuse(503, co_await context_.runtime.offload(effort, never, std::move(work)));
  }
  /// Reads a znode's bytes, if it exists.
  Task<RestResult<std::optional<std::string>>> read(std::string path);
  /// Reads the bytes of each child, by name.
  Task<RestResult<StringMap>> read_children(std::string parent);
  Task<RestResult<bool>> exists(std::string path);
  /// The children's names, sorted. A missing parent has none.
  Task<RestResult<std::vector<std::string>>> children(std::string parent);

  /// Rewrites the znode if this transaction has read it, and otherwise creates it.
  template <class Model>
  void put(std::string path, const Model& model) {
    write(std::move(path), encode_record(model.to_record()));
  }
  void write(std::string path, std::string data);
  /// Deletes a znode, which must exist.
  void remove(std::string path);
  void after_commit(std::function<void()> action) { actions_.push_back(std::move(action)); }

  /// Makes the writes. Returns false if another writer came first.
  Task<RestResult<bool>> commit();

 private:
  Task<RestResult<ZkReply>> call(ZkRequest request);

  ControllerContext& context_;
  /// The versions of the znodes that were read and are not yet written.
  NameMap<std::int32_t> versions_;
  std::vector<ZkRequest> writes_;
  std::vector<std::function<void()>> actions_;
};

/// Runs `attempt` and commits what it wrote. After a conflict it tries again, a bounded number of
/// times.
Task<RestReply> transact(ControllerContext& context,
                         std::function<Task<RestReply>(Transaction&)> attempt);

}  // namespace cuvee::fakes
