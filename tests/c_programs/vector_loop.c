// Loops that clang vectorises at -O2: a map with a clamp, and two reductions.
#include <stdio.h>

enum { COUNT = 203 };
unsigned char pixels[COUNT];
int weights[COUNT];

__attribute__((noinline)) void brighten(int count, int amount) {
  for (int i = 0; i < count; i++) pixels[i] = pixels[i] + amount > 255 ? 255 : pixels[i] + amount;
}

__attribute__((noinline)) void summarise(int count) {
  int dot = 0, largest = 0;
  for (int i = 0; i < count; i++) {
    dot += pixels[i] * weights[i];
    largest = weights[i] > largest ? weights[i] : largest;
  }
  printf("%d %d\n", dot, largest);
}

int main(void) {
  for (int i = 0; i < COUNT; i++) {
    pixels[i] = i * 37;
    weights[i] = (i * i ^ 0x155) - 9000;
  }
  brighten(COUNT, 60);
  summarise(COUNT);
  summarise(5);
  return 0;
}
