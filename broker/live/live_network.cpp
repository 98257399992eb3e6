#include "broker/live/live_network.h"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <utility>

#include "broker/base/time.h"

namespace cuvee {
namespace {

using boost::asio::ip::tcp;

/// Cancels an operation when destroyed. The operation's own pending handlers keep it alive until
/// then.
template <class Operation>
class PendingOperation final : public Pending {
 public:
  explicit PendingOperation(std::shared_ptr<Operation> operation)
      : operation_(std::move(operation)) {}
  ~PendingOperation() override { operation_->withdraw(); }

 private:
  std::shared_ptr<Operation> operation_;
};

class LiveDial : public std::enable_shared_from_this<LiveDial> {
 public:
  LiveDial(boost::asio::io_context& io, Address address, Network::DialHandler handler)
      : resolver_(io), socket_(io), address_(std::move(address)), handler_(std::move(handler)) {}

  void start() {
    boost::system::error_code not_numeric;
    const auto numeric = boost::asio::ip::make_address(address_.host, not_numeric);
    // Asio looks names up on one thread, where a slow one would hold up numeric addresses too.
    if (!not_numeric) {
      connect({tcp::endpoint(numeric, address_.port)});
      return;
    }
    resolver_.async_resolve(address_.host, std::to_string(address_.port),
                            [self = shared_from_this()](const boost::system::error_code& error,
                                                        const tcp::resolver::results_type& found) {
                              if (error) {
                                self->finish(error);
                              } else if (self->handler_) {
                                self->connect({found.begin(), found.end()});
                              }
                            });
  }

  void withdraw() {
    handler_ = nullptr;
    resolver_.cancel();
    boost::system::error_code ignored;
    std::ignore = socket_.close(ignored);
  }

 private:
  void connect(const std::vector<tcp::endpoint>& endpoints) {
    boost::asio::async_connect(
        socket_, endpoints,
        [self = shared_from_this()](const boost::system::error_code& error, const tcp::endpoint&) {
          self->finish(error);
        });
  }

  void finish(const boost::system::error_code& error) {
    const Network::DialHandler handler = std::exchange(handler_, nullptr);
    if (handler && error) {
      handler(Error{Failure::refused, fmt::format("{}: {}", error.message(), to_string(address_))});
    } else if (handler) {
      handler(make_live_transport(std::move(socket_)));
    }
  }

  tcp::resolver resolver_;
  tcp::socket socket_;
  Address address_;
  Network::DialHandler handler_;
};

class LivePort : public std::enable_shared_from_this<LivePort> {
 public:
  LivePort(boost::asio::io_context& io, Network::AcceptHandler handler)
      : acceptor_(io), retry_(io), handler_(std::move(handler)) {}

  Result<Address> open(const Address& address) {
    try {
      tcp::resolver resolver(acceptor_.get_executor());
      const tcp::endpoint endpoint =
          *resolver.resolve(address.host, std::to_string(address.port), tcp::resolver::passive);
      acceptor_ = tcp::acceptor(acceptor_.get_executor(), endpoint);
      keep_from_child_processes(acceptor_.native_handle());
      accept();
      return Address{address.host, acceptor_.local_endpoint().port()};
    } catch (const boost::system::system_error& error) {
      return invalid(
          fmt::format("cannot listen on {}: {}", to_string(address), error.code().message()));
    }
  }

  void withdraw() {
    boost::system::error_code ignored;
    std::ignore = acceptor_.close(ignored);
  }

 private:
  void accept() {
    acceptor_.async_accept(
        [self = shared_from_this()](const boost::system::error_code& error, tcp::socket socket) {
          if (!self->acceptor_.is_open()) {
            return;
          }
          if (!error) {
            self->accept();
            self->handler_(make_live_transport(std::move(socket)));
            return;
          }
          // The process is most likely out of descriptors, so trying again at once would only spin.
          self->retry_.expires_after(100ms);
          self->retry_.async_wait([self](const boost::system::error_code&) { self->accept(); });
        });
  }

  tcp::acceptor acceptor_;
  boost::asio::steady_timer retry_;
  Network::AcceptHandler handler_;
};

class LiveNetwork final : public Network {
 public:
  explicit LiveNetwork(boost::asio::io_context& io) : io_(io) {}

  std::unique_ptr<Pending> dial(const Address& address, DialHandler handler) override {
    auto dial = std::make_shared<LiveDial>(io_, address, std::move(handler));
    dial->start();
    return std::make_unique<PendingOperation<LiveDial>>(std::move(dial));
  }

  Result<Listening> listen(const Address& address, AcceptHandler handler) override {
    auto port = std::make_shared<LivePort>(io_, std::move(handler));
    CUVEE_ASSIGN(Address bound, port->open(address));
    return Listening{std::move(bound),
                     std::make_unique<PendingOperation<LivePort>>(std::move(port))};
  }

 private:
  boost::asio::io_context& io_;
};

}  // namespace

std::unique_ptr<Network> make_live_network(boost::asio::io_context& io) {
  return std::make_unique<LiveNetwork>(io);
}

}  // namespace cuvee
