// An exception's life: rethrown, replaced, kept for later, and at last fatal.
#include <cstdio>
#include <cstdlib>
#include <exception>

struct Error {
  int hops = 0;
  Error() { std::puts("made"); }
  Error(const Error &other) : hops(other.hops) { std::puts("copied"); }
  ~Error() { std::printf("gone after %d\n", hops); }
};

static void relay(int depth) {
  try {
    if (depth) relay(depth - 1); else throw Error();
  } catch (Error &error) { error.hops++; throw; }
}
static void inspect() {
  try { throw; } catch (const Error &error) { std::printf("inspected %d\n", error.hops); }
}
__attribute__((noinline)) static void promises_not_to() noexcept { relay(0); }

int main() {
  try { relay(2); } catch (...) { inspect(); std::puts("still handling"); }
  try {
    try { relay(0); } catch (Error &) { throw 5; }
  } catch (int n) { std::printf("replaced by %d\n", n); }
  std::exception_ptr kept;
  try { relay(1); } catch (...) { kept = std::current_exception(); }
  try { std::rethrow_exception(kept); } catch (Error &error) { std::printf("later %d\n", error.hops); }
  kept = nullptr;
  try {
    try { relay(0); } catch (...) { std::throw_with_nested(std::bad_exception()); }
  } catch (const std::exception &outer) {
    try { std::rethrow_if_nested(outer); } catch (Error &error) { std::printf("nested %d\n", error.hops); }
  }
  std::set_terminate([] { std::puts("terminated"); std::exit(0); });
  promises_not_to();
}
