// Variadic arguments in both kinds of register and on the stack, va_copy, and vsnprintf.
#include <stdarg.h>
#include <stdio.h>

struct pair { double weight; long count; };
struct large { long values[4]; };

__attribute__((noinline)) double mixed(const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    double total = 0;
    for (; *kinds; kinds++) {
        total *= 2;
        if (*kinds == 'i') total += va_arg(list, int);
        if (*kinds == 'd') total += va_arg(list, double);
        if (*kinds == 's') total += *va_arg(list, char *);
        if (*kinds == 'w') total += (long)(va_arg(list, __int128) >> 64);
        if (*kinds == 'l') total += va_arg(list, struct large).values[3];
        if (*kinds == 'p') {
            struct pair pair = va_arg(list, struct pair);
            total += pair.weight * pair.count;
        }
    }
    va_end(list);
    return total;
}

__attribute__((noinline)) int twice(const char *format, ...) {
    char buffer[12];
    va_list first, second;
    va_start(first, format);
    va_copy(second, first);
    int length = vsnprintf(buffer, sizeof buffer, format, first);
    vprintf(format, second);
    va_end(first);
    va_end(second);
    puts(buffer);
    return length;
}

int main(void) {
    printf("%g\n", mixed("iiiiiiiii", 1, -2, 3, -4, 5, -6, 7, -8, 9));
    printf("%g\n", mixed("dddddddddid", .5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 3, 9.5));
    printf("%g\n", mixed("spwlipw", "A", (struct pair){.25, 8}, (__int128)5 << 64, (struct large){{1, 2, 3, 4}},
                         7, (struct pair){1.5, -2}, (__int128)9 << 64));
    return twice("%5d|%-6s|%.2f|%lx\n", -42, "left", 3.14159, 0xfedcba9876543210);
}
