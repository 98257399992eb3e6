#include "tools/host/process.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <malloc.h>
#include <net/if.h>
#include <netdb.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <memory>

namespace cuvee {

std::size_t prepare_to_serve() {
  // The hard limit is not used, since it may be a billion, and some child programs close each
  // descriptor in turn.
  constexpr rlim_t descriptors_wanted = 65'536;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < descriptors_wanted) {
    limit.rlim_cur = std::min(limit.rlim_max, descriptors_wanted);
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  // A child process would inherit SIG_IGN, and does not inherit a handler.
  std::signal(SIGPIPE, [](int) {});
  return limit.rlim_cur / 2;
}

// NOLINTBEGIN(concurrency-mt-unsafe)
void tune_allocator() {
  // These are the highest values to which glibc raises the two thresholds by itself.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) {
    mallopt(M_ARENA_MAX, CPU_COUNT(&cores));
  }
}
// NOLINTEND(concurrency-mt-unsafe)

std::chrono::nanoseconds thread_cpu_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::string host_address() {
  ifaddrs* first = nullptr;
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> all(
      getifaddrs(&first) == 0 ? first : nullptr, &freeifaddrs);
  for (const ifaddrs* each = all.get(); each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr != nullptr && each->ifa_addr->sa_family == AF_INET &&
        (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) {
      std::array<char, INET_ADDRSTRLEN> text{};
      const auto* address = reinterpret_cast<const sockaddr_in*>(each->ifa_addr);
      return inet_ntop(AF_INET, &address->sin_addr, text.data(), text.size());
    }
  }
  return loopback;
}

std::string canonical_host_name() {
  std::array<char, NI_MAXHOST> name{};
  if (gethostname(name.data(), name.size() - 1) != 0) {
    return host_address();
  }
  // A JVM prefers IPv4.
  for (const int family : {AF_INET, AF_INET6}) {
    addrinfo wanted{};
    wanted.ai_family = family;
    addrinfo* first = nullptr;
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> found(
        getaddrinfo(name.data(), nullptr, &wanted, &first) == 0 ? first : nullptr, &freeaddrinfo);
    if (!found) {
      continue;
    }
    for (const int form : {NI_NAMEREQD, NI_NUMERICHOST}) {
      if (getnameinfo(found->ai_addr, found->ai_addrlen, name.data(), name.size(), nullptr, 0,
                      form) == 0) {
        return name.data();
      }
    }
  }
  return host_address();
}

}  // namespace cuvee
