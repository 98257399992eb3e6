#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "broker/base/random.h"
#include "broker/runtime/journal.h"
#include "broker/runtime/scope.h"
#include "broker/runtime/stream.h"
#include "broker/runtime/world.h"

namespace cuvee {

class Runtime;
class ZooKeeper;
struct ZkOptions;

using ZooKeeperOpener = std::function<std::unique_ptr<ZooKeeper>(Runtime&, ZkOptions)>;

/// A node's only way to time, randomness, threads, the network and ZooKeeper. The broker and the
/// fakes are written against this class, and cannot tell whether the World beneath it is simulated
/// or live.
///
/// Each start of a node gets a new Runtime. Use it only from the thread that runs its world.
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
  /// All of the node's tasks and alarms must be gone by now.
  ~Runtime();

  [[nodiscard]] const std::string& name() const { return setup_.name; }
  [[nodiscard]] Instant now() const { return setup_.world.now(); }
  /// The wall clock. It can jump and differs between nodes, so never measure a duration with it.
  [[nodiscard]] TimeOfDay time_of_day() const { return setup_.world.time_of_day() + skew_; }
  /// Returns this node's random stream for `purpose`. Each call starts the stream anew, so keep it.
  [[nodiscard]] Random random(std::string_view purpose) const {
    return setup_.random.derive(purpose);
  }

  /// Returns false if the task is cancelled.
  Task<bool> sleep_until(Instant time);
  Task<bool> sleep(Duration duration) { return sleep_until(now() + duration); }
  /// Sets the alarm to ring at `time`. A time in the past means the next turn of the loop.
  void set_alarm(Alarm& alarm, Instant time);

  Task<Result<StreamPtr>> connect(Address address, Instant deadline);
  [[nodiscard]] Result<ListenerPtr> listen(const Address& address);
  /// The function that opens a raw ZooKeeper handle: `open_zookeeper()(runtime, options)`.
  [[nodiscard]] const ZooKeeperOpener& open_zookeeper() const { return setup_.open_zookeeper; }

  /// Runs `work(const StopFlag&)` off the loop, and returns its value. `work` must own all that it
  /// touches, because a cancel, the deadline or a crash ends the wait at once and only raises the
  /// flag. `rows` estimates the rows that it handles, and a simulation delays the result
  /// accordingly.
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
  void mark(Event event);
  /// See Journal::takes_notes. Nothing else that the node does may depend on the answer.
  [[nodiscard]] bool takes_notes() const { return !cut_off_ && setup_.journal.takes_notes(); }
  /// Requires takes_notes().
  void note(const RequestNote& note) { setup_.journal.note(setup_.name, note); }
  /// See Journal::takes_claims. Nothing else that the node does may depend on the answer.
  [[nodiscard]] bool takes_claims() const { return !cut_off_ && setup_.journal.takes_claims(); }
  /// Requires takes_claims().
  void claim(const Claim& claim) { setup_.journal.claim(setup_.name, claim); }

  // The calls from here on are for the harness that hosts the node.

  /// Begins a crash: from now on, nothing that the node does has any effect.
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
