// Destructors while the stack unwinds, and objects that are only half built.
#include <cstdio>
#include <exception>

struct Noisy {
  int id;
  explicit Noisy(int i) : id(i) { if (i == 13) throw i; std::printf("+%d ", id); }
  ~Noisy() { std::printf("-%d/%d ", id, std::uncaught_exceptions()); }
};
struct Whole { Noisy first{11}, second{12}, third{13}; };
struct Careful {
  ~Careful() { try { Noisy inner(20); throw 'c'; } catch (char c) { std::printf("%c ", c); } }
};

static int descend(int depth) {
  Noisy guard(depth);
  if (depth == 3) { Careful careful; throw depth; }
  return descend(depth + 1) + 1;
}

int main() {
  try { descend(0); } catch (int depth) { std::printf("caught %d\n", depth); }
  try { delete new Whole; } catch (int id) { std::printf("caught %d\n", id); }
  try { delete[] new Noisy[3]{Noisy(1), Noisy(2), Noisy(13)}; } catch (...) { std::puts("caught"); }
}
