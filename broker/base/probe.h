#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace cuvee {

/// Counts visits to a rare branch, so that a sweep can list those it never reached.
class Probe {
 public:
  explicit Probe(const char* name);
  void hit() { hits_.fetch_add(1, std::memory_order_relaxed); }

  /// The hits of every probe that is linked into this process, reached or not.
  [[nodiscard]] static std::map<std::string, std::uint64_t> counts();

 private:
  const char* name_;
  Probe* next_;
  std::atomic<std::uint64_t> hits_ = 0;
};

template <std::size_t Size>
struct ProbeName {
  consteval ProbeName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size]{};
};

template <ProbeName Name>
inline Probe probe_named{Name.text};

}  // namespace cuvee

/// Marks a rare branch that generated scenarios can reach: CUVEE_PROBE("scatter.second_replica").
#define CUVEE_PROBE(name) ::cuvee::probe_named<name>.hit()
