#include "broker/live/live_world.h"

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/thread_pool.hpp>
#include <csignal>
#include <optional>
#include <thread>

#include "broker/live/live_network.h"

namespace cuvee {
namespace {

/// How many alarms may ring before the sockets get a turn.
constexpr int alarms_in_a_row_max = 256;

}  // namespace

struct LiveWorld::Machine {
  using Clock = std::chrono::steady_clock;

  void await_signal() {
    signals->async_wait([this](const boost::system::error_code& error, int signal) {
      if (!error) {
        await_signal();
        on_signal(signal);
      }
    });
  }

  Clock::time_point began = Clock::now();
  std::optional<TimeOfDay> start_time;
  boost::asio::io_context io{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> busy{io.get_executor()};
  std::unique_ptr<Network> network = make_live_network(io);
  std::optional<boost::asio::signal_set> signals;
  std::function<void(int)> on_signal;
  std::optional<boost::asio::thread_pool> pool;  ///< Started by the first large job.
};

LiveWorld::LiveWorld(std::optional<TimeOfDay> start_time) : machine_(std::make_unique<Machine>()) {
  machine_->start_time = start_time;
}

LiveWorld::~LiveWorld() = default;

Instant LiveWorld::now() const { return Instant(Machine::Clock::now() - machine_->began); }

TimeOfDay LiveWorld::time_of_day() const {
  if (machine_->start_time) {
    return *machine_->start_time + std::chrono::floor<std::chrono::milliseconds>(now() - Instant());
  }
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

Network& LiveWorld::network() { return *machine_->network; }

boost::asio::io_context& LiveWorld::io() { return machine_->io; }

void LiveWorld::offload(std::shared_ptr<Job> job) {
  if (job->rows <= Job::light_rows_max) {
    job->run();
    job->complete();
    return;
  }
  if (!machine_->pool) {
    machine_->pool.emplace(std::max(2U, std::thread::hardware_concurrency()));
  }
  boost::asio::post(*machine_->pool, [&io = machine_->io, job = std::move(job)]() mutable {
    job->run();
    boost::asio::post(io, [job = std::move(job)] { job->complete(); });
  });
}

bool LiveWorld::run_until(const std::function<bool()>& done, Instant limit) {
  int alarms_in_a_row = 0;
  while (!done()) {
    const Instant time = now();
    if (time > limit) {
      return false;
    }
    if (events().next_time() > time) {
      alarms_in_a_row = 0;
      machine_->io.run_one_for(std::min({events().next_time(), limit, time + 1h}) - time);
    } else if (++alarms_in_a_row < alarms_in_a_row_max) {
      events().run_next();
    } else {
      alarms_in_a_row = 0;
      machine_->io.poll_one();
    }
  }
  return true;
}

void LiveWorld::post(std::function<void()> callback) {
  boost::asio::post(machine_->io, std::move(callback));
}

void LiveWorld::on_termination_signal(std::function<void(int)> callback) {
  machine_->on_signal = std::move(callback);
  if (!machine_->signals) {
    machine_->signals.emplace(machine_->io, SIGINT, SIGTERM);
    machine_->await_signal();
  }
}

}  // namespace cuvee
