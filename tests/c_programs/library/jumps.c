#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static jmp_buf handler;
static int descend(int depth) {
  if (depth == 4) longjmp(handler, depth);
  return descend(depth + 1) + 1;
}
static void guarded(void) {
  jmp_buf outer;
  memcpy(outer, handler, sizeof outer);
  if (!setjmp(handler)) descend(0);
  puts("cleaning up");
  memcpy(handler, outer, sizeof outer);
  longjmp(handler, 0);
}

int main(void) {
  volatile int tries = 0;
  int unchanged = 17;
  switch (setjmp(handler)) {
  case 0: tries++; descend(1); break;
  case 4: tries++; guarded(); break;
  case 1: printf("%d tries, %d\n", tries, unchanged);
  }
  return 0;
}
