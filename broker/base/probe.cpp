#include "broker/base/probe.h"

#include <utility>

namespace cuvee {
namespace {

constinit Probe* first_probe = nullptr;

}  // namespace

Probe::Probe(const char* name) : name_(name), next_(std::exchange(first_probe, this)) {}

std::map<std::string, std::uint64_t> Probe::counts() {
  std::map<std::string, std::uint64_t> counts;
  for (const Probe* probe = first_probe; probe != nullptr; probe = probe->next_) {
    counts[probe->name_] += probe->hits_.load(std::memory_order_relaxed);
  }
  return counts;
}

}  // namespace cuvee
