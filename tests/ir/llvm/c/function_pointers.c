// Callbacks, a table of functions, computed goto, a variable-length array, and code around main.
#include <stdio.h>
#include <stdlib.h>

typedef int (*operation)(int, int);

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int gcd(int a, int b) { return b ? gcd(b, a % b) : abs(a); }
operation operations[] = {add, subtract, gcd};
int (*print)(const char *) = puts;

__attribute__((noinline)) int fold(operation combine, int count) {
    int values[count];
    for (int i = 0; i < count; i++) values[i] = 6 * (i + 2) * (i + 2);
    int result = values[0];
    for (int i = 1; i < count; i++) result = combine(result, values[i]);
    return result;
}

__attribute__((noinline)) int evaluate(const char *code) {
    static void *const labels[] = {&&stop, &&increment, &&square};
    int value = 1;
    goto *labels[*code++ - '0'];
increment:
    value++;
    goto *labels[*code++ - '0'];
square:
    value *= value;
    goto *labels[*code++ - '0'];
stop:
    return value;
}

static void farewell(void) { print("atexit"); }
__attribute__((constructor(102))) static void second(void) { print("second"); }
__attribute__((constructor(101))) static void first(void) { atexit(farewell), print("first"); }

int main(void) {
    for (int i = 0; i < 3; i++) printf("%d\n", fold(operations[i], 5 + i));
    return evaluate("1212110");
}
