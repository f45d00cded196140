// Rounding, conversions, special values and the exact functions of libm.
#include <math.h>
#include <stdio.h>

#pragma STDC FP_CONTRACT OFF

double samples[] = {0.0, -0.0, 0.1, -2.5, 3.5, 1e-310, 16777217.0, 1e15 + 0.5, INFINITY};

__attribute__((noinline)) float compensated_sum(int count) {
    float sum = 0, lost = 0;
    for (int i = 1; i <= count; i++) {
        float term = 1.0f / i - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return sum;
}

int main(void) {
    for (unsigned i = 0; i < sizeof samples / sizeof *samples; i++) {
        double x = samples[i];
        printf("%a %.9g %.17g %g %g %g %d %d", x, (float)x, sqrt(fabs(x)), floor(x), round(x), copysign(2, x),
               isnan(x - x), !!signbit(x));
        if (isfinite(x)) printf(" %ld %e %.3f", (long)x, fmod(x, 0.75), (double)(unsigned long)fabs(x));
        putchar('\n');
    }
    printf("%.9g\n", compensated_sum(300));
    return 0;
}
