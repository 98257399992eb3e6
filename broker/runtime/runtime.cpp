#include "broker/runtime/runtime.h"

#include <algorithm>

namespace cuvee {

Runtime::Runtime(Setup setup)
    : setup_(std::move(setup)), loop_(setup_.world.events(), random("event order").next()) {}

Runtime::~Runtime() {
  CUVEE_ASSERT(task_count_ == 0 && alarm_count() == 0, "a runtime outlives its tasks and alarms");
}

Task<bool> Runtime::sleep_until(Instant time) {
  co_return co_await Wait(nullptr, time) != Wake::cancelled;
}

void Runtime::set_alarm(Alarm& alarm, Instant time) {
  if (!cut_off_) {
    loop_.set(alarm, std::max(time, now()));
  }
}

Task<Result<StreamPtr>> Runtime::connect(Address address, Instant deadline) {
  std::optional<Result<TransportPtr>> outcome;
  Signal answered;
  const auto dial = setup_.network.dial(address, [&](Result<TransportPtr> transport) {
    outcome.emplace(std::move(transport));
    answered.notify();
  });
  if (const Wake wake = co_await answered.wait(deadline); wake != Wake::notified) {
    co_return to_error(wake);
  }
  CUVEE_CO_ASSIGN(TransportPtr transport, std::move(*outcome));
  co_return std::make_unique<Stream>(*this, std::move(transport));
}

Result<ListenerPtr> Runtime::listen(const Address& address) {
  auto listener = std::make_unique<Listener>(*this);
  const auto admit = [&port = *listener](TransportPtr transport) {
    port.waiting_.push_back(std::make_unique<Stream>(port.runtime_, std::move(transport)));
    port.arrived_.notify();
  };
  CUVEE_ASSIGN(listener->listening_, setup_.network.listen(address, admit));
  return listener;
}

Task<Status> Runtime::await_job(std::shared_ptr<Job> job, Instant deadline) {
  // The flag is raised by a destructor, so that a crash raises it too.
  const std::unique_ptr<Job, decltype([](Job* left) { left->stop.raise(); })> stop(job.get());
  setup_.world.offload(job);
  if (!job->done) {
    if (const Wake wake = co_await job->completed.wait(deadline); wake != Wake::notified) {
      co_return to_error(wake);
    }
  }
  co_return {};
}

void Runtime::log(LogLevel level, std::string_view text) {
  if (!cut_off_) {
    setup_.journal.log(name(), level, text);
  }
}

void Runtime::mark(Event event) {
  if (!cut_off_) {
    setup_.journal.mark(setup_.name, std::move(event));
  }
}

void Runtime::cut_off() {
  cut_off_ = true;
  loop_.pause();
}

}  // namespace cuvee
