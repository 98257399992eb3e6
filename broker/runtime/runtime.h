#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "broker/runtime/journal.h"
#include "broker/runtime/random.h"
#include "broker/runtime/scope.h"
#include "broker/runtime/stream.h"
#include "broker/runtime/world.h"

namespace cuvee {

class Runtime;
class ZooKeeper;
struct ZkOptions;

using ZooKeeperOpener = std::function<std::unique_ptr<ZooKeeper>(Runtime&, ZkOptions)>;

/// All that one start of one node knows of time, chance, threads and the network. It cannot tell
/// which world it is in. Use it only from the thread that runs that world.
class Runtime {
 public:
  struct Setup {
    std::string name;
    Random random;
    World& world;
    Network& network;
    Journal& journal;
    ZooKeeperOpener open_zookeeper;
  };

  explicit Runtime(Setup setup);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  /// Its tasks and alarms must be gone.
  ~Runtime();

  [[nodiscard]] const std::string& name() const { return setup_.name; }
  [[nodiscard]] Instant now() const { return setup_.world.now(); }
  /// Can jump, and differs between nodes. Never measure with it.
  [[nodiscard]] TimeOfDay time_of_day() const { return setup_.world.time_of_day() + skew_; }
  /// This node's stream for that purpose, from its beginning: keep it rather than ask again.
  [[nodiscard]] Random random(std::string_view purpose) const {
    return setup_.random.derive(purpose);
  }

  /// False if cancelled.
  Task<bool> sleep_until(Instant time);
  Task<bool> sleep(Duration duration) { return sleep_until(now() + duration); }
  /// A time in the past means the next turn of the loop.
  void set_alarm(Alarm& alarm, Instant time);

  Task<Result<StreamPtr>> connect(Address address, Instant deadline);
  [[nodiscard]] Result<ListenerPtr> listen(const Address& address);
  /// One raw handle. It is `open_zookeeper()(runtime, options)`.
  [[nodiscard]] const ZooKeeperOpener& open_zookeeper() const { return setup_.open_zookeeper; }

  /// Runs `work(const StopFlag&)` off the loop, and gives its value. `work` owns all that it
  /// touches, because a cancel, the deadline or a crash ends the wait at once and only raises the
  /// flag. `rows` is about how many it handles: a simulation delays the result by that.
  template <class Work, class Value = std::invoke_result_t<Work&, const StopFlag&>>
  Task<Result<Value>> offload(std::size_t rows, Instant deadline, Work work) {
    auto job = std::make_shared<JobOf<Work, Value>>(std::move(work));
    job->rows = rows;
    CUVEE_CO_TRY(co_await await_job(job, deadline));
    if (job->exception) {
      std::rethrow_exception(job->exception);
    }
    co_return std::move(*job->value);
  }

  void log(LogLevel level, std::string_view text);
  /// See Journal::mark.
  void mark(std::string_view name, std::string_view detail = {});
  /// See Journal::note. Nothing that the node does may depend on the answer.
  [[nodiscard]] bool takes_notes() const { return !cut_off_ && setup_.journal.takes_notes(); }
  /// Requires takes_notes().
  void note(std::string_view name, std::string_view detail) {
    setup_.journal.note(setup_.name, name, detail);
  }

  // The rest is for whoever hosts the node.

  /// The first half of a crash: from now on nothing that the node does has any effect.
  void cut_off();
  [[nodiscard]] bool is_cut_off() const { return cut_off_; }
  void pause() { loop_.pause(); }
  void resume() { loop_.resume(now()); }
  void set_skew(std::chrono::milliseconds skew) { skew_ = skew; }
  [[nodiscard]] std::size_t task_count() const { return task_count_; }
  [[nodiscard]] std::size_t alarm_count() const { return loop_.alarms_set(); }

 private:
  friend class Fiber;

  template <class Work, class Value>
  struct JobOf final : Job {
    explicit JobOf(Work job_work) : work(std::move(job_work)) {}
    void run() override {
      try {
        value.emplace(work(stop));
      } catch (...) {
        exception = std::current_exception();
      }
    }
    Work work;
    std::optional<Value> value;
    std::exception_ptr exception;
  };

  Task<Status> await_job(std::shared_ptr<Job> job, Instant deadline);

  Setup setup_;
  EventLoop loop_;
  std::chrono::milliseconds skew_{0};
  bool cut_off_ = false;
  std::size_t task_count_ = 0;
};

}  // namespace cuvee
