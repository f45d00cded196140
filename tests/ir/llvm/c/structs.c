// Structs by value, bit-fields, unions, a list on the heap, and a switch that becomes a table.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct point { short x; long y; };
struct box { struct point low, high; char name[9]; };
struct flags { unsigned kind : 3; int delta : 11; unsigned rest : 10; };
struct node { struct node *next; int value; };
union word { unsigned whole; unsigned char bytes[4]; };

__attribute__((noinline)) struct point middle(struct box box) {
    box.name[0] = '?';
    return (struct point){(box.low.x + box.high.x) / 2, (box.low.y + box.high.y) / 2};
}

__attribute__((noinline)) struct box grown(struct point corner, int by) {
    struct box box = {corner, {corner.x + by, corner.y + by}, ""};
    strcpy(box.name, by > 5 ? "large" : "small");
    return box;
}

__attribute__((noinline)) const char *colour(int index) {
    switch (index) {
    case 0: return "red";
    case 1: return "green";
    case 2: return "blue";
    case 3: return "cyan";
    default: return "none";
    }
}

int main(void) {
    struct node *head = NULL;
    for (int i = 0; i < 6; i++) {
        struct box box = grown((struct point){-i, i * 10000000000}, 3 * i);
        struct point centre = middle(box);
        struct flags flags = {i, -100 * i, 1000};
        union word word = {0x01020304u << i};
        printf("%s %d %ld %u %d %d %s %d\n", box.name, centre.x, centre.y, flags.kind, flags.delta,
               word.bytes[1], colour(i), strcmp(box.name, "medium") > 0);
        struct node *node = malloc(sizeof *node);
        *node = (struct node){head, centre.x};
        head = node;
    }
    int total = 0;
    for (struct node *next; head; head = next) {
        total += head->value;
        next = head->next;
        free(head);
    }
    return total;
}
