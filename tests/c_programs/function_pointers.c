// A table of operations, a callback, and a function that returns a function.
#include <stdio.h>

typedef int (*Operation)(int, int);

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int divide(int a, int b) { return b ? a / b : 0; }

struct { char symbol; Operation apply; } operations[] = {{'+', add}, {'-', subtract}, {'/', divide}};

__attribute__((noinline)) static Operation lookup(char symbol) {
  for (int i = 0; i < 3; i++)
    if (operations[i].symbol == symbol) return operations[i].apply;
  return NULL;
}

__attribute__((noinline)) static void sort(int *items, int count, Operation order) {
  for (int i = 1; i < count; i++)
    for (int j = i; j > 0 && order(items[j - 1], items[j]) > 0; j--) {
      int item = items[j];
      items[j] = items[j - 1];
      items[j - 1] = item;
    }
}

int main(void) {
  int stack[8], depth = 0;
  for (const char *next = "93/7+28--"; *next; next++) {
    Operation operation = lookup(*next);
    int value = operation ? (depth -= 2, operation(stack[depth], stack[depth + 1])) : *next - '0';
    stack[depth++] = value;
  }
  int items[] = {5, -3, stack[0], 0, 11};
  sort(items, 5, lookup('-'));
  for (int i = 0; i < 5; i++) printf("%d%c", items[i], i < 4 ? ' ' : '\n');
  return lookup('+') == add ? 3 : 1;
}
