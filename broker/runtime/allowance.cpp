#include "broker/runtime/allowance.h"

#include <new>
#include <utility>

namespace cuvee {
namespace {

/// A destructor must not throw, and may make small allocations. So a smaller allocation than this
/// is only counted, and the next spend_effort() notices the overrun.
constexpr std::size_t refused_allocation_bytes_min = 64 << 10;

struct Balance {
  std::int64_t bytes = Allowance::unbounded;
  std::int64_t effort = Allowance::unbounded;
  const StopFlag* stop = nullptr;
};

constinit thread_local Balance balance;

/// An overrun is an exception, because an allocation has no other way to fail.
struct OverrunException : std::bad_alloc {
  explicit OverrunException(Overrun what) : overrun(what) {}
  Overrun overrun;
};

[[noreturn]] void unwind(Overrun overrun) {
  balance = {};
  throw OverrunException(overrun);
}

class BalanceScope {
 public:
  explicit BalanceScope(const Balance& inner) : outer_(std::exchange(balance, inner)) {}
  BalanceScope(const BalanceScope&) = delete;
  BalanceScope& operator=(const BalanceScope&) = delete;
  ~BalanceScope() { balance = outer_; }

 private:
  Balance outer_;
};

}  // namespace

std::optional<Overrun> run_within(const Allowance& allowance, const std::function<void()>& work) {
  const BalanceScope scope({static_cast<std::int64_t>(allowance.bytes),
                            static_cast<std::int64_t>(allowance.effort), allowance.stop});
  try {
    work();
  } catch (const OverrunException& exception) {
    return exception.overrun;
  } catch (const std::bad_alloc&) {
    return Overrun::memory;
  }
  return std::nullopt;
}

void spend_effort(std::size_t effort) {
  if (balance.stop != nullptr && balance.stop->is_raised()) {
    unwind(Overrun::stopped);
  }
  if (balance.bytes < 0) {
    unwind(Overrun::memory);
  }
  if (balance.effort != Allowance::unbounded) {
    balance.effort -= static_cast<std::int64_t>(effort);
  }
  if (balance.effort < 0) {
    unwind(Overrun::effort);
  }
}

// The linker's --wrap sends our own code's `operator new` and sized `operator delete` through
// these, whichever allocator the program has. Shared libraries go to it directly.
void* real_new(std::size_t size) asm("__real__Znwm");
void real_delete(void* memory, std::size_t size) noexcept asm("__real__ZdlPvm");
void* counted_new(std::size_t size) asm("__wrap__Znwm");
void counted_delete(void* memory, std::size_t size) noexcept asm("__wrap__ZdlPvm");

void* counted_new(std::size_t size) {
  if (size >= refused_allocation_bytes_min && std::cmp_greater(size, balance.bytes)) {
    unwind(Overrun::memory);
  }
  balance.bytes -= static_cast<std::int64_t>(size);
  return real_new(size);
}

void counted_delete(void* memory, std::size_t size) noexcept {
  balance.bytes += static_cast<std::int64_t>(size);
  real_delete(memory, size);
}

}  // namespace cuvee
