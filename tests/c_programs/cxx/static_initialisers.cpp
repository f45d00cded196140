// Objects with static lifetimes, in the order that they come and go.
#include <cstdio>
#include <cstdlib>

struct Named {
  const char *name;
  explicit Named(const char *n) : name(n) { std::printf("start %s\n", name); }
  ~Named() { std::printf("end %s\n", name); }
};
static int attempts;
static const char *second_time() { if (!attempts++) throw attempts; return "retried"; }
static Named &lazy() { static Named it("lazy"); return it; }
static Named &fragile() { static Named it(second_time()); return it; }

Named first("first");
static Named second(lazy().name);
__attribute__((init_priority(200))) Named early("early");
template <int N> struct Holder { static inline Named member{N ? "one" : "zero"}; };

int main() {
  std::atexit([] { std::puts("handler"); });
  for (int i = 0; i < 3; i++) {
    try { std::puts(fragile().name); } catch (int n) { std::printf("failed %d\n", n); }
  }
  std::printf("%s %s\n", lazy().name, Holder<1>::member.name);
}
