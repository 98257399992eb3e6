#include "broker/live/live_network.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "broker/base/time.h"

namespace cuvee {
namespace {

using boost::asio::ip::tcp;
using SystemError = boost::system::error_code;

/// How long a closed connection may go on sending what was queued.
constexpr Duration linger_max = 30s;

/// A connected socket. Its pending waits share it, so that it can outlive its transport.
class LiveSocket : public std::enable_shared_from_this<LiveSocket> {
 public:
  explicit LiveSocket(tcp::socket socket) : socket_(std::move(socket)) {}

  void attach(Transport::Receiver& receiver) {
    receiver_ = &receiver;
    await_input();
  }

  void set_receiving(bool receiving) {
    receiving_ = receiving;
    await_input();
  }

  void send(std::string bytes) {
    if (!socket_.is_open() || unwritable_) {
      return;
    }
    backlog_ += bytes.size();
    queued_.push_back(std::move(bytes));
    if (queued_.size() == 1) {
      write_queued();
    }
  }

  [[nodiscard]] std::size_t backlog() const { return backlog_; }

  void reset() {
    SystemError ignored;
    std::ignore = socket_.set_option(tcp::socket::linger(true, 0), ignored);
    std::ignore = socket_.close(ignored);
    drop_queued();
    receiver_ = nullptr;
  }

  /// The socket closes when the last wait lets go of it.
  void release() {
    receiver_ = nullptr;
    SystemError ignored;
    if (queued_.empty()) {
      std::ignore = socket_.close(ignored);
      return;
    }
    linger_.emplace(socket_.get_executor(), linger_max);
    linger_->async_wait([self = shared_from_this()](const SystemError& cancelled) {
      if (!cancelled) {
        self->reset();
      }
    });
  }

 private:
  void await_input() {
    if (reading_ || !receiving_ || ended_ || receiver_ == nullptr) {
      return;
    }
    reading_ = true;
    socket_.async_read_some(
        boost::asio::buffer(buffer_),
        [self = shared_from_this()](const SystemError& error, std::size_t size) {
          self->on_read(error, size);
        });
  }

  void on_read(SystemError error, std::size_t size) {
    reading_ = false;
    if (receiver_ == nullptr) {
      return;
    }
    std::string_view bytes(buffer_.data(), size);
    if (size == buffer_.size()) {
      // The rest is read into a buffer that all sockets share, so that an idle socket costs little.
      thread_local std::vector<char> shared(256 << 10);
      std::ranges::copy(buffer_, shared.begin());
      bytes = {shared.data(), size + socket_.read_some(boost::asio::buffer(shared) + size, error)};
    }
    if (!bytes.empty()) {
      reading_ = true;  // The receiver may call set_receiving() while it still reads the buffer.
      receiver_->on_bytes(bytes);
      reading_ = false;
    }
    if (error && error != boost::asio::error::would_block && receiver_ != nullptr) {
      ended_ = true;
      receiver_->on_end(error == boost::asio::error::eof && !unwritable_
                            ? Error{Failure::closed, "Connection closed"}
                            : Error{Failure::reset, "Connection reset"});
    }
    await_input();
  }

  void write_queued() {
    SystemError error;
    while (!queued_.empty() && !error) {
      const std::size_t size =
          socket_.write_some(boost::asio::buffer(queued_.front()) + front_written_, error);
      backlog_ -= size;
      front_written_ += size;
      if (front_written_ == queued_.front().size()) {
        queued_.pop_front();
        front_written_ = 0;
      }
    }
    if (error == boost::asio::error::would_block) {
      socket_.async_wait(tcp::socket::wait_write,
                         [self = shared_from_this()](const SystemError&) { self->on_writable(); });
    } else if (error) {
      unwritable_ = true;
      drop_queued();
    }
  }

  void on_writable() {
    write_queued();
    if (receiver_ != nullptr) {
      receiver_->on_sent();
    } else if (queued_.empty()) {
      linger_.reset();
      release();
    }
  }

  void drop_queued() {
    queued_.clear();
    front_written_ = 0;
    backlog_ = 0;
  }

  tcp::socket socket_;
  Transport::Receiver* receiver_ = nullptr;
  std::array<char, 4 << 10> buffer_{};
  bool receiving_ = true;
  bool reading_ = false;
  bool ended_ = false;
  bool unwritable_ = false;
  std::deque<std::string> queued_;
  std::size_t front_written_ = 0;
  std::size_t backlog_ = 0;
  std::optional<boost::asio::steady_timer> linger_;
};

class LiveTransport final : public Transport {
 public:
  explicit LiveTransport(tcp::socket socket) {
    // These fail only on a socket that is already broken, which its first read reports.
    SystemError ignored;
    std::ignore = socket.non_blocking(true, ignored);
    std::ignore = socket.set_option(tcp::no_delay(true), ignored);
    std::ignore = socket.set_option(tcp::socket::keep_alive(true), ignored);
    local = to_address(socket.local_endpoint(ignored));
    remote = to_address(socket.remote_endpoint(ignored));
    peer = to_string(remote);
    keep_from_child_processes(socket.native_handle());
    socket_ = std::make_shared<LiveSocket>(std::move(socket));
  }
  ~LiveTransport() override { socket_->release(); }

  void attach(Receiver& receiver) override { socket_->attach(receiver); }
  void send(std::string bytes) override { socket_->send(std::move(bytes)); }
  [[nodiscard]] std::size_t backlog() const override { return socket_->backlog(); }
  void set_receiving(bool receiving) override { socket_->set_receiving(receiving); }
  void reset() override { socket_->reset(); }

 private:
  std::shared_ptr<LiveSocket> socket_;
};

}  // namespace

TransportPtr make_live_transport(tcp::socket socket) {
  return std::make_unique<LiveTransport>(std::move(socket));
}

Address to_address(const tcp::endpoint& endpoint) {
  return {endpoint.address().to_string(), endpoint.port()};
}

void keep_from_child_processes(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

}  // namespace cuvee
