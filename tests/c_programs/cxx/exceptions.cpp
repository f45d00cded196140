// Which handler takes an exception.
#include <cstdio>

struct Base { int code; };
struct Derived : Base { explicit Derived(int c) : Base{c} {} };
enum Colour { red, green };
static Derived lasting(9);

__attribute__((noinline)) static void raise(int kind) {
  switch (kind) {
  case 0: throw 7;
  case 1: throw 2.5;
  case 2: throw "text";
  case 3: throw Derived(3);
  case 4: throw &lasting;
  case 5: throw green;
  case 6: throw nullptr;
  case 7: throw 8L;
  case 8: throw &lasting.code;
  }
}

int main() {
  for (int kind = 0; kind < 10; kind++) {
    try {
      try {
        raise(kind);
        std::puts("nothing");
      } catch (char *) { std::puts("a pointer that would lose its const");
      } catch (int n) { std::printf("int %d\n", n);
      } catch (Base copy) { std::printf("base %d\n", copy.code);
      } catch (const Base *base) { std::printf("pointer %d\n", base ? base->code : -1); }
    } catch (const double &d) { std::printf("double %g\n", d);
    } catch (const char *text) { std::printf("%s\n", text);
    } catch (Colour colour) { std::printf("colour %d\n", colour);
    } catch (void *any) { std::printf("any pointer %d\n", *static_cast<int *>(any));
    } catch (...) { std::puts("something else"); }
  }
}
