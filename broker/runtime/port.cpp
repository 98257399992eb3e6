#include "broker/runtime/port.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace cuvee {
namespace {

/// The least time between warnings, so that a flood of connections does not fill the log.
constexpr Duration port_warning_pause = 10s;

}  // namespace

Guest::Guest(Port& port, StreamPtr stream)
    : port_(port),
      stream_(std::move(stream)),
      place_(port.guests_.insert(port.guests_.end(), this)) {}

Guest::~Guest() {
  if (!is_dropped_) {
    port_.held_ -= held_;
    port_.guests_.erase(place_);
  }
}

Task<Status> Guest::fill(std::size_t taken, Instant deadline) {
  if (!is_amid_message() && taken + stream_->input().size() > 0 && !is_dropped_) {
    message_due_ = port_.runtime_.now() + port_.limits_.patience;
    port_.guests_.splice(port_.guests_.end(), port_.guests_, place_);
  }
  hold(taken);
  return stream_->fill(is_amid_message() ? message_due_ : deadline);
}

void Guest::accept_message(std::size_t size) {
  message_due_ = never;
  if (!is_dropped_) {
    port_.guests_.splice(port_.guests_.end(), port_.guests_, place_);
  }
  hold(size);
}

Task<Result<std::string>> Guest::read_frame(std::size_t size_max, Instant deadline) {
  while (!is_dropped_) {
    Result<std::optional<std::string>> frame = stream_->take_frame(size_max);
    if (!frame) {
      port_.warn(*stream_, frame.error().message);
      co_return frame.error();
    }
    if (*frame) {
      accept_message((*frame)->size());
      co_return **std::move(frame);
    }
    CUVEE_CO_TRY(co_await fill(0, deadline));
  }
  co_return to_error(Wake::cancelled);
}

void Guest::write_frame(std::string_view payload) {
  stream_->write_frame(payload);
  hold(taken_);
}

Task<Status> Guest::flush() {
  accept_message(0);
  if (stream_->backlog() == 0) {
    co_return {};
  }
  Status sent = co_await stream_->flush(port_.runtime_.now() + port_.limits_.patience);
  if (!sent) {
    stream_->reset();
  }
  co_return sent;
}

void Guest::recount() {
  port_.held_ -= held_;
  held_ = taken_ + stream_->input().size() + stream_->backlog();
  port_.held_ += held_;
}

void Guest::hold(std::size_t taken) {
  if (is_dropped_) {
    return;
  }
  taken_ = taken;
  const std::size_t before = held_;
  recount();
  if (held_ > before && port_.held_ > port_.limits_.held_bytes_max) {
    port_.make_room_for(*this);
  }
}

Port::Port(Runtime& runtime, PortLimits limits, Service service)
    : runtime_(runtime),
      limits_(limits),
      service_(std::move(service)),
      serving_(runtime),
      accepting_(runtime) {}

Status Port::listen(const Address& address) {
  CUVEE_ASSIGN(ListenerPtr listener, runtime_.listen(address));
  address_ = listener->address();
  accepting_.spawn(accept_all(std::move(listener)));
  return {};
}

Task<> Port::stop() {
  co_await close();
  co_await serving_.stop();
}

Task<> Port::accept_all(ListenerPtr listener) {
  while (Result<StreamPtr> stream = co_await listener->accept()) {
    admit(*std::move(stream));
  }
}

void Port::dismiss_idle_guests() {
  for (const Guest* guest : guests_) {
    const Stream& stream = guest->stream();
    if (guest->answers_owed == 0 && !guest->is_amid_message() && stream.input().empty() &&
        stream.backlog() == 0) {
      serving_.cancel(guest->task_);
    }
  }
}

void Port::admit(StreamPtr stream) {
  const auto guest = std::make_shared<Guest>(*this, std::move(stream));
  guest->task_ = serving_.spawn(service_.serve(guest));
  if (service_.cancel_on_hang_up) {
    guest->stream().when_ended([this, task = guest->task_] { serving_.cancel(task); });
  }
  if (guests_.size() > limits_.connections_max) {
    // If all other connections await responses, this finds the new one.
    drop(**std::ranges::find(guests_, 0U, &Guest::answers_owed),
         fmt::format("over the limit of {} connections", limits_.connections_max));
  }
}

void Port::make_room_for(const Guest& holder) {
  // A backlog shrinks without telling the port, so the counts may be too high.
  for (Guest* guest : guests_) {
    guest->recount();
  }
  const std::size_t even_share = limits_.held_bytes_max / limits_.connections_max;
  for (auto next = guests_.begin(); next != guests_.end() && held_ > limits_.held_bytes_max;) {
    if (Guest& guest = **next++; guest.held_ > even_share && &guest != &holder) {
      drop(guest, fmt::format("over the limit of {} bytes in all clients' requests and replies",
                              limits_.held_bytes_max));
    }
  }
}

void Port::drop(Guest& guest, const std::string& why) {
  warn(guest.stream(), why);
  guest.is_dropped_ = true;
  held_ -= guest.held_;
  guests_.erase(guest.place_);
  if (guest.stream().backlog() > 0) {
    guest.stream().reset();
  } else if (service_.farewell) {
    guest.stream().write(service_.farewell(why));
  }
  serving_.cancel(guest.task_);
}

void Port::warn(const Stream& stream, std::string_view why) {
  if (runtime_.now() >= next_warning_) {
    next_warning_ = runtime_.now() + port_warning_pause;
    runtime_.log(LogLevel::warning, fmt::format("Port {} drops a connection from {}: {}",
                                                address_.port, stream.peer(), why));
  }
}

}  // namespace cuvee
