// Closures, std::function, and an exception that passes through qsort.
#include <cstdio>
#include <cstdlib>
#include <functional>

static std::function<int()> counter(int step) {
  return [step, total = 0]() mutable { return total += step; };
}
template <typename F, typename G> static auto compose(F f, G g) {
  return [=](auto x) { return f(g(x)); };
}

int main() {
  auto by_three = counter(3), copy = by_three;
  by_three();
  std::printf("%d %d\n", by_three(), copy());
  long table[6] = {1, 2, 3, 4, 5, 6};
  std::function<long(int)> sum = [table, &sum](int n) { return n ? table[n - 1] + sum(n - 1) : 0; };
  std::printf("%g\n", compose([](long n) { return n / 2.0; }, sum)(6));
  try { std::function<void()>()(); } catch (const std::exception &error) { std::puts(error.what()); }
  try {
    std::qsort(table, 6, sizeof *table, [](const void *a, const void *) -> int { throw *static_cast<const long *>(a) > 0; });
  } catch (bool is_positive) { std::printf("from the comparison: %d\n", is_positive); }
}
