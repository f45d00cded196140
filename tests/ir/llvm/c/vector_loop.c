// Loops that the vectoriser takes: a map, reductions, a clamp and a conditional update.
#include <stdio.h>

enum { COUNT = 83 };
int left[COUNT], right[COUNT];
unsigned char pixels[COUNT];

__attribute__((noinline)) long dot(const int *a, const int *b, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) sum += (long)a[i] * b[i];
    return sum;
}

__attribute__((noinline)) void brighten(unsigned char *out, const int *in, int count) {
    for (int i = 0; i < count; i++) {
        int level = in[i] / 4 + 100;
        out[i] = level < 0 ? 0 : level > 255 ? 255 : level;
    }
}

__attribute__((noinline)) unsigned checksum(const unsigned char *bytes, int count) {
    unsigned mixed = 0;
    for (int i = 0; i < count; i++) mixed ^= bytes[i] > 128 ? bytes[i] * 2654435761u : bytes[i] << 3;
    return mixed;
}

int main(void) {
    for (int i = 0; i < COUNT; i++) left[i] = i * i - 40 * i - 300, right[i] = 7 - 3 * i;
    brighten(pixels, left, COUNT);
    for (int count = 0; count <= COUNT; count += 27)
        printf("%ld %08x\n", dot(left, right, count), checksum(pixels, count));
    return 0;
}
