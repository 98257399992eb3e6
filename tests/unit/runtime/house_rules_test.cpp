#include <gmock/gmock.h>
#include <re2/re2.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace cuvee {
namespace {

/// What would make a run depend on more than its file and seed.
const RE2& nondeterministic_call() {
  static const RE2 pattern(
      R"(\b(system_clock|steady_clock|high_resolution_clock|absl::Now|LocalTimeZone|)"
      R"(random_device|mt19937|mt19937_64|default_random_engine|[a-z_]+_distribution<|)"
      R"(absl::BitGen|std::shuffle|ranges::shuffle|std::j?thread|std::async|this_thread)\b|)"
      R"((^|[^.>:\w]|std::)(time|clock|gettimeofday|clock_gettime|localtime|localtime_r|rand|srand|)"
      R"(getrandom|getpid|getenv|gethostname|getaddrinfo|socket|usleep|nanosleep|pthread_create)\(|)"
      R"(#include <(random|thread|future|netdb\.h|sys/socket\.h|boost/asio.*|zookeeper/.*)>)");
  return pattern;
}

std::vector<std::string> offending_lines(std::istream& source, const std::string& name) {
  std::vector<std::string> found;
  std::string line;
  for (int number = 1; std::getline(source, line); ++number) {
    if (RE2::PartialMatch(line.substr(0, line.find("//")), nondeterministic_call())) {
      found.push_back(name + ":" + std::to_string(number) + ": " + line);
    }
  }
  return found;
}

TEST(HouseRules, TheCheckKnowsAClockARandomSourceAndASocket) {
  std::istringstream source(
      "auto a = std::chrono::steady_clock::now();\n"
      "int b = std::rand();\n"
      "int c = socket(AF_INET, SOCK_STREAM, 0);\n"
      "std::uniform_int_distribution<int> d;\n"
      "#include <boost/asio/ip/tcp.hpp>\n"
      "auto fine = runtime.now() + event.time();  // not time(nullptr)\n");
  EXPECT_EQ(offending_lines(source, "sample").size(), 5);
}

TEST(HouseRules, OnlyTheLiveRuntimeTouchesClocksRandomnessThreadsAndSockets) {
  int files_read = 0;
  for (const char* top : {"broker", "fakes", "sim"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
      const std::string name = entry.path().string();
      if ((name.ends_with(".h") || name.ends_with(".cpp")) && !name.starts_with("broker/live/")) {
        std::ifstream source(name);
        EXPECT_THAT(offending_lines(source, name), testing::IsEmpty());
        ++files_read;
      }
    }
  }
  EXPECT_GT(files_read, 50);
}

}  // namespace
}  // namespace cuvee
