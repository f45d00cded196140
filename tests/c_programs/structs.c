// Structs by value, by pointer and as results, with bit fields and a union.
#include <stdio.h>
#include <stdlib.h>

typedef struct { short x, y; } Point;
typedef struct { Point corners[2]; long area; char label[12]; } Box;
typedef struct Node { Box box; struct Node *next; } Node;
typedef union { struct { unsigned low : 5, middle : 11; int high : 16; } fields; unsigned word; } Packed;

__attribute__((noinline)) static Box make_box(Point from, Point to, char tag) {
  Box box = {{from, to}, (long)(to.x - from.x) * (to.y - from.y), "box ?"};
  box.label[4] = tag;
  return box;
}

__attribute__((noinline)) static long doubled_area(Box box) {
  box.area *= 2;
  return box.area;
}

int main(void) {
  Node *list = NULL;
  for (short i = 1; i <= 4; i++) {
    Node *node = malloc(sizeof *node);
    *node = (Node){make_box((Point){-i, 1}, (Point){i * 3, i * i}, 'a' + i), list};
    list = node;
  }
  while (list) {
    Node *next = list->next;
    Packed packed = {.word = 0x9e3779b9u * (unsigned)list->box.area};
    packed.fields.middle += 2000;
    printf("%s %ld %ld %d %x\n", list->box.label, doubled_area(list->box), list->box.area, packed.fields.high,
           packed.word);
    free(list);
    list = next;
  }
  return 0;
}
