#include "tools/host/input_watch.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>

namespace cuvee {
namespace {

/// Waits for the end of standard input. Gives false if `stop` became readable first.
bool await_end_of_input(int stop) {
  std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN, 0}, {stop, POLLIN, 0}}};
  std::array<char, 4096> dropped{};
  while (watched[1].revents == 0) {
    if (poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents != 0 &&
        read(STDIN_FILENO, dropped.data(), dropped.size()) <= 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

InputWatch::InputWatch(LiveWorld& world)
    : stop_(eventfd(0, EFD_CLOEXEC)), reader_([this, &world] {
        if (await_end_of_input(stop_)) {
          world.post([this] { has_ended_ = true; });
        }
      }) {}

InputWatch::~InputWatch() {
  eventfd_write(stop_, 1);
  reader_.join();
  close(stop_);
}

}  // namespace cuvee
