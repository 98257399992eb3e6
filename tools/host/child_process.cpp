#include "tools/host/child_process.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace cuvee {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (!variables.contains(entry.substr(0, entry.find('=')))) {
      entries.push_back(entry);
    }
  }
  for (const auto& [name, value] : variables) {
    entries.push_back(name + "=" + value);
  }
  return entries;
}

/// Leaves the process unreaped, so that its id stays safe to signal.
int await_exit(pid_t id) {
  siginfo_t end{};
  while (waitid(P_PID, id, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

}  // namespace

ChildProcess::~ChildProcess() {
  if (waiter_.joinable()) {
    kill(id_, SIGKILL);
    waiter_.join();
    waitpid(id_, nullptr, 0);
  }
}

Status ChildProcess::start(std::vector<std::string> command,
                           const std::map<std::string, std::string>& variables) {
  // If SIGCHLD was inherited as ignored, the command's exit status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  std::vector<std::string> environment = environment_with(variables);
  if (const int error =
          posix_spawnp(&id_, command.front().c_str(), nullptr, nullptr,
                       null_terminated(command).data(), null_terminated(environment).data())) {
    return invalid(
        fmt::format("cannot run {}: {}", command.front(), std::system_category().message(error)));
  }
  waiter_ = std::thread(
      [this] { world_.post([this, status = await_exit(id_)] { exit_status_ = status; }); });
  return {};
}

void ChildProcess::forward(int signal) const {
  const bool is_in_foreground =
      tcgetpgrp(STDIN_FILENO) == getpgrp() || tcgetpgrp(STDERR_FILENO) == getpgrp();
  if (waiter_.joinable() && !(signal == SIGINT && is_in_foreground)) {
    kill(id_, signal);
  }
}

}  // namespace cuvee
