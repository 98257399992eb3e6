#include "broker/runtime/stream.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/runtime/runtime.h"

namespace cuvee {
namespace {

constexpr std::size_t frame_header_size = 4;
/// Past this much unread input the peer is held back until a reader asks for more.
constexpr std::size_t read_ahead_max = 64 << 10;

}  // namespace

void make_room(std::string& bytes, std::size_t needed, std::size_t claimed) {
  if (std::min(needed, claimed) > bytes.capacity()) {
    bytes.reserve(std::min(8 * needed, claimed));
  }
}

Stream::Stream(Runtime& runtime, TransportPtr transport)
    : runtime_(runtime), transport_(std::move(transport)) {
  transport_->attach(*this);
}

void Stream::consume(std::size_t size) {
  CUVEE_ASSERT(size <= input().size(), "only bytes that have arrived are consumed");
  start_ += size;
  if (start_ >= input().size()) {
    input_.erase(0, std::exchange(start_, 0));
    if (input_.empty() && input_.capacity() > read_ahead_max) {
      input_.shrink_to_fit();
    }
  }
}

Task<Status> Stream::fill(Instant deadline) {
  const std::size_t known = input().size();
  transport_->set_receiving(true);
  while (input().size() == known) {
    if (end_) {
      co_return *end_;
    }
    if (const Wake wake = co_await arrived_.wait(deadline); wake != Wake::notified) {
      co_return to_error(wake);
    }
  }
  co_return {};
}

Task<Result<std::string>> Stream::read_frame(std::size_t size_max, Instant deadline) {
  while (true) {
    CUVEE_CO_ASSIGN(std::optional<std::string> frame, take_frame(size_max));
    if (frame) {
      co_return *std::move(frame);
    }
    CUVEE_CO_TRY(co_await fill(deadline));
  }
}

Result<std::optional<std::string>> Stream::take_frame(std::size_t size_max) {
  if (input().size() < frame_header_size) {
    return std::nullopt;
  }
  std::size_t size = 0;
  for (const char byte : input().substr(0, frame_header_size)) {
    size = size << 8 | static_cast<unsigned char>(byte);
  }
  if (size > size_max) {
    return Error{Failure::too_large,
                 fmt::format("a frame of {} bytes is over the limit of {}", size, size_max)};
  }
  if (input().size() < frame_header_size + size) {
    make_room(input_, 2 * input_.size(), start_ + frame_header_size + size);
    return std::nullopt;
  }
  if (size > read_ahead_max && input().size() == frame_header_size + size) {
    input_.erase(0, std::exchange(start_, 0) + frame_header_size);
    return std::exchange(input_, {});
  }
  std::string payload(input().substr(frame_header_size, size));
  consume(frame_header_size + size);
  return payload;
}

void Stream::write(std::string bytes) {
  if (!runtime_.is_cut_off() && !bytes.empty()) {
    transport_->send(std::move(bytes));
  }
}

void Stream::write_frame(std::string_view payload) {
  std::string frame;
  frame.reserve(frame_header_size + payload.size());
  for (const int shift : {24, 16, 8, 0}) {
    frame.push_back(static_cast<char>(payload.size() >> shift));
  }
  frame.append(payload);
  write(std::move(frame));
}

Task<Status> Stream::flush(Instant deadline) {
  while (backlog() > 0) {
    if (const Wake wake = co_await sent_.wait(deadline); wake != Wake::notified) {
      co_return to_error(wake);
    }
  }
  co_return {};
}

void Stream::reset() {
  transport_->reset();
  on_end({Failure::reset, "Connection reset"});
}

void Stream::on_bytes(std::string_view bytes) {
  input_.append(bytes);
  if (input().size() > read_ahead_max) {
    transport_->set_receiving(false);
  }
  arrived_.notify();
}

void Stream::on_end(Error reason) {
  if (!end_) {
    end_ = std::move(reason);
    if (when_ended_) {
      when_ended_();
    }
  }
  arrived_.notify();
  sent_.notify();
}

Task<Result<StreamPtr>> Listener::accept() {
  while (waiting_.empty()) {
    if (const Wake wake = co_await arrived_.wait(); wake != Wake::notified) {
      co_return to_error(wake);
    }
  }
  StreamPtr stream = std::move(waiting_.front());
  waiting_.pop_front();
  co_return stream;
}

}  // namespace cuvee
