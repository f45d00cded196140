// More variadic arguments than there are registers, and a copied va_list.
#include <stdarg.h>
#include <stdio.h>

static double total(const char *kinds, va_list args) {
  double sum = 0;
  for (; *kinds; kinds++) {
    if (*kinds == 'i') sum += va_arg(args, int);
    if (*kinds == 'l') sum += va_arg(args, long);
    if (*kinds == 'd') sum += va_arg(args, double);
    if (*kinds == 's') sum += *va_arg(args, const char *);
  }
  return sum;
}

static void report(const char *kinds, ...) {
  va_list args, again;
  va_start(args, kinds);
  va_copy(again, args);
  double first = total(kinds, args);
  printf("%s: %.2f %.2f\n", kinds, first, total(kinds, again));
  va_end(again);
  va_end(args);
}

int main(void) {
  report("");
  report("idls", -1, 2.5, 1L << 40, "A");
  report("iiiiiiiil", 1, 2, 3, 4, 5, 6, 7, 8, -9L);
  report("ddddddddddi", .25, .5, 1., 2., 4., 8., 16., 32., 64., 128., 256);
  return 0;
}
