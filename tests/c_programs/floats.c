// Rounding, conversions, signed zeros, infinities and comparisons with NaN.
#include <math.h>
#include <stdio.h>

volatile double start = 2, zero = 0;

static double square_root(double x) {
  double guess = x;
  for (int i = 0; i < 8; i++) guess = (guess + x / guess) / 2;
  return guess;
}

int main(void) {
  float harmonic = 0;
  for (int i = 1; i <= 100; i++) harmonic += (float)start / i;
  printf("%.17g %.9g\n", square_root(start), harmonic);
  double nan = zero / zero, minus_zero = -zero;
  printf("%d %d %d %g %g\n", nan == nan, nan != nan, !(nan < 1), minus_zero, 1 / minus_zero);
  unsigned long large = (unsigned long)(start * 6e18);
  printf("%lu %.1f %d %g\n", large, (float)large, (int)(-start * 1.75), fabs(start - 7.5));
  return 0;
}
