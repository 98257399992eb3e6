#include "tools/sweep/child.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace cuvee::sweep {
namespace {

/// An exception must end the child here, not unwind into its copy of the parent's frames.
[[noreturn]] void run_child(int pipe,
                            const std::function<void(const Child::Send&)>& work) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  std::FILE* output = fdopen(pipe, "w");
  work([output](const Json& message) {
    const std::string line = dump_json(message) + "\n";
    if (std::fwrite(line.data(), line.size(), 1, output) != 1 || std::fflush(output) != 0) {
      std::_Exit(EXIT_FAILURE);
    }
  });
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace

Child::Child(const std::function<void(const Send&)>& work) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) == 0) {
    process_ = fork();
  }
  if (process_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
  }
  if (process_ == 0) {
    close(ends[0]);
    run_child(ends[1], work);
  }
  close(ends[1]);
  pipe_ = ends[0];
}

Child::~Child() {
  if (!has_ended()) {
    kill(process_, SIGKILL);
    reap();
  }
}

std::vector<Json> Child::receive() {
  std::array<char, 1 << 16> buffer;
  const ssize_t size = read(pipe_, buffer.data(), buffer.size());
  if (size == 0) {
    reap();
  }
  std::vector<Json> messages;
  for (ssize_t at = 0; at < size; ++at) {
    if (buffer[at] == '\n') {
      messages.push_back(*parse_json(std::exchange(unread_, {})));
    } else {
      unread_ += buffer[at];
    }
  }
  return messages;
}

std::optional<Json> Child::receive_first() {
  while (!has_ended()) {
    if (std::vector<Json> messages = receive(); !messages.empty()) {
      return std::optional<Json>(std::in_place, std::move(messages[0]));
    }
  }
  return std::nullopt;
}

void Child::reap() {
  close(std::exchange(pipe_, -1));
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) {
    abnormal_exit_ = WIFSIGNALED(status) ? WTERMSIG(status) : -1;
  }
}

std::vector<Child*> Child::wait_for_any(std::span<Child* const> children, Duration timeout) {
  std::vector<pollfd> pipes;
  for (const Child* child : children) {
    pipes.push_back({.fd = child->pipe_, .events = POLLIN});
  }
  poll(pipes.data(), pipes.size(), static_cast<int>(to_milliseconds(timeout)));
  std::vector<Child*> ready;
  for (std::size_t index = 0; index < pipes.size(); ++index) {
    if (pipes[index].revents != 0) {
      ready.push_back(children[index]);
    }
  }
  return ready;
}

}  // namespace cuvee::sweep
