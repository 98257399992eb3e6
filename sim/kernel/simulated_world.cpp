#include "sim/kernel/simulated_world.h"

#include <iterator>

#include "broker/base/random.h"

namespace cuvee::sim {
namespace {

constexpr Duration time_for_a_job = 20us;
constexpr Duration time_for_a_row = 100ns;
/// About how often a small job checks its stop flag.
constexpr std::uint64_t checks_in_a_job = 12;

}  // namespace

class SimulatedWorld::Completion final : public Alarm {
 public:
  Completion(SimulatedWorld& world, std::shared_ptr<Job> job)
      : world_(world), job_(std::move(job)) {}
  std::list<Completion>::iterator place;

 private:
  // The work is done last, when it is known whether a stop has landed meanwhile. If one has, the
  // work meets it somewhere along its way.
  void ring() override {
    if (job_->stop.is_raised()) {
      const auto time = static_cast<std::uint64_t>(world_.now().time_since_epoch().count());
      job_->stop.raise(static_cast<int>(Random::scramble(time) % checks_in_a_job));
    }
    job_->run();
    job_->complete();
    world_.completions_.erase(place);
  }

  SimulatedWorld& world_;
  std::shared_ptr<Job> job_;
};

SimulatedWorld::SimulatedWorld(TimeOfDay start_time)
    : start_time_(start_time), network_(*this), pool_(events(), 1) {}

SimulatedWorld::~SimulatedWorld() = default;

TimeOfDay SimulatedWorld::time_of_day() const {
  return start_time_ + std::chrono::floor<std::chrono::milliseconds>(now_.time_since_epoch());
}

void SimulatedWorld::offload(std::shared_ptr<Job> job) {
  const Instant due = now_ + time_for_a_job + time_for_a_row * static_cast<std::int64_t>(job->rows);
  Completion& completion = completions_.emplace_back(*this, std::move(job));
  completion.place = std::prev(completions_.end());
  pool_.set(completion, due);
}

bool SimulatedWorld::run_until(const std::function<bool()>& done, Instant limit) {
  while (!done()) {
    const Instant next = events().next_time();
    if (next == never || next > limit) {
      if (limit != never) {
        now_ = std::max(now_, limit);
      }
      return false;
    }
    now_ = std::max(now_, next);
    events().run_next();
  }
  return true;
}

}  // namespace cuvee::sim
