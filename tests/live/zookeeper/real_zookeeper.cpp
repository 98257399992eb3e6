#include "real_zookeeper.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "broker/live/live_world.h"

namespace cuvee {

ChildProcess::ChildProcess(std::vector<std::string> command, const std::filesystem::path& output,
                           const std::filesystem::path& input) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index) {
    arguments[index] = command[index].data();
  }
  id_ = fork();
  CUVEE_ASSERT(id_ >= 0, "the machine has room for a process");
  if (id_ == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open(input.c_str(), O_RDONLY), STDIN_FILENO);
    dup2(open(output.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    execvp(arguments[0], arguments.data());
    _exit(127);
  }
  setpgid(id_, id_);
}

ChildProcess::~ChildProcess() {
  if (!has_ended()) {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

bool ChildProcess::has_ended() {
  if (id_ != 0 && waitpid(id_, nullptr, WNOHANG) == id_) {
    id_ = 0;
  }
  return id_ == 0;
}

Address free_loopback_address() {
  LiveWorld world;
  return world.network().listen({"127.0.0.1", 0}, [](TransportPtr) {})->address;
}

void RealZooKeeper::start() {
  const std::filesystem::path jar = "/usr/share/java/zookeeper.jar";
  CUVEE_ASSERT(std::filesystem::exists(jar), "Debian's zookeeper package is installed");
  const std::filesystem::path config = folder_.path("zoo.cfg");
  std::ofstream(config) << "tickTime=100\nmaxSessionTimeout=60000\nadmin.enableServer=false\n"
                        << "forceSync=no\npreAllocSize=1024\n"
                        << "clientPortAddress=" << address.host << "\nclientPort=" << address.port
                        << "\ndataDir=" << folder_.path("data") << "\n";
  process_.emplace(
      std::vector<std::string>{"java", "-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                               "-XX:-UsePerfData", "-cp", jar,
                               "org.apache.zookeeper.server.ZooKeeperServerMain", config},
      folder_.path("log"));
}

}  // namespace cuvee
