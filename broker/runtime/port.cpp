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

PortConnection::PortConnection(Port& port, StreamPtr stream)
    : port_(port),
      stream_(std::move(stream)),
      place_(port.connections_.insert(port.connections_.end(), this)) {}

PortConnection::~PortConnection() {
  if (!is_dropped_) {
    port_.held_ -= held_;
    port_.connections_.erase(place_);
  }
}

Task<Status> PortConnection::fill(std::size_t taken, Instant deadline) {
  if (!is_amid_message() && taken + stream_->input().size() > 0 && !is_dropped_) {
    message_due_ = port_.runtime_.now() + port_.limits_.message_timeout;
    port_.connections_.splice(port_.connections_.end(), port_.connections_, place_);
  }
  hold(taken);
  return stream_->fill(is_amid_message() ? message_due_ : deadline);
}

void PortConnection::accept_message(std::size_t size) {
  message_due_ = never;
  if (!is_dropped_) {
    port_.connections_.splice(port_.connections_.end(), port_.connections_, place_);
  }
  hold(size);
}

Task<Result<std::string>> PortConnection::read_frame(std::size_t size_max, Instant deadline) {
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

void PortConnection::write_frame(std::string_view payload) {
  stream_->write_frame(payload);
  hold(taken_);
}

Task<Status> PortConnection::flush() {
  accept_message(0);
  if (stream_->backlog() == 0) {
    co_return {};
  }
  Status sent = co_await stream_->flush(port_.runtime_.now() + port_.limits_.message_timeout);
  if (!sent) {
    stream_->reset();
  }
  co_return sent;
}

void PortConnection::recount() {
  port_.held_ -= held_;
  held_ = taken_ + stream_->input().size() + stream_->backlog();
  port_.held_ += held_;
}

void PortConnection::hold(std::size_t taken) {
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

void Port::close_idle_connections() {
  for (const PortConnection* connection : connections_) {
    const Stream& stream = connection->stream();
    if (connection->responses_pending == 0 && !connection->is_amid_message() &&
        stream.input().empty() && stream.backlog() == 0) {
      serving_.cancel(connection->task_);
    }
  }
}

void Port::admit(StreamPtr stream) {
  const auto connection = std::make_shared<PortConnection>(*this, std::move(stream));
  connection->task_ = serving_.spawn(service_.serve(connection));
  if (service_.cancel_on_hang_up) {
    connection->stream().when_ended([this, task = connection->task_] { serving_.cancel(task); });
  }
  if (connections_.size() > limits_.connections_max) {
    // If all other connections await responses, this finds the new one.
    drop(**std::ranges::find(connections_, 0U, &PortConnection::responses_pending),
         fmt::format("over the limit of {} connections", limits_.connections_max));
  }
}

void Port::make_room_for(const PortConnection& holder) {
  // A backlog shrinks without telling the port, so the counts may be too high.
  for (PortConnection* connection : connections_) {
    connection->recount();
  }
  const std::size_t even_share = limits_.held_bytes_max / limits_.connections_max;
  for (auto next = connections_.begin();
       next != connections_.end() && held_ > limits_.held_bytes_max;) {
    if (PortConnection& connection = **next++;
        connection.held_ > even_share && &connection != &holder) {
      drop(connection,
           fmt::format("over the limit of {} bytes in all clients' requests and replies",
                       limits_.held_bytes_max));
    }
  }
}

void Port::drop(PortConnection& connection, const std::string& why) {
  warn(connection.stream(), why);
  connection.is_dropped_ = true;
  held_ -= connection.held_;
  connections_.erase(connection.place_);
  if (connection.stream().backlog() > 0) {
    connection.stream().reset();
  } else if (service_.drop_notice) {
    connection.stream().write(service_.drop_notice(why));
  }
  serving_.cancel(connection.task_);
}

void Port::warn(const Stream& stream, std::string_view why) {
  if (runtime_.now() >= next_warning_) {
    next_warning_ = runtime_.now() + port_warning_pause;
    runtime_.log(LogLevel::warning, fmt::format("Port {} drops a connection from {}: {}",
                                                address_.port, stream.peer(), why));
  }
}

}  // namespace cuvee
