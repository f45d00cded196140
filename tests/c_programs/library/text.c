#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

static int sign(int n) { return (n > 0) - (n < 0); }
static long at(const char *found, const char *in) { return found ? found - in : -1; }

int main(void) {
  int (*tests[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                         islower, isprint, ispunct, isspace, isupper, isxdigit};
  unsigned sum = 0;
  for (int c = -1; c < 256; c++) {
    for (int i = 0; i < 12; i++) sum = sum * 3 + !!tests[i](c);
    sum += isalpha(c) + isspace(c) + ispunct(c) + toupper(c) + 7 * tolower(c) + (toupper)(c);
  }
  printf("ctype %u\n", sum);

  char line[64] = "  the quick,brown;;fox ", b[32], *rest, *word;
  const char *s = line;
  printf("%zu %zu %ld %ld %ld\n", strspn(s, " t"), strcspn(s, ",;"), at(strpbrk(s, "xq"), s),
         at(strstr(s, "brown"), s), at(strstr(s, "browns"), s));
  printf("%ld %ld %ld %ld %ld\n", at(strchr(s, 0), s), at(strrchr(s, 'o'), s), at(memrchr(s, ';', 20), s),
         at(strcasestr(s, "QUICK"), s), at(strchrnul(s, '!'), s));
  for (word = strtok(line, " ,;"); word; word = strtok(NULL, " ,;")) printf("[%s]", word);
  strcpy(line, "a::b");
  for (rest = line; (word = strsep(&rest, ":"));) printf("<%s>", word);
  strncpy(b, "ab", 5);
  strncat(strcat(b, "cd"), "efgh", 2);
  printf("\n%s %ld %zu\n", b, at(stpncpy(b + 8, "xyz", 6), b), strnlen(b, 4));
  printf("%d %d %d %d %d\n", sign(strcmp(b, "abd")), sign(strncmp(b, "abd", 2)), sign(strcasecmp(b, "ABCDEF")),
         sign(memcmp(b, "abC", 3)), sign(strncasecmp(b, "B", 1)));
  printf("%ld %s\n", at(memccpy(line, b, 'c', 7), line), word = strndup(b, 3));
  free(word);

  wchar_t wide[16];
  wcscat(wcscpy(wide, L"wide"), L" text");
  printf("%zu %ls %.2ls %lc %d\n", wcslen(wide), wide, wcschr(wide, L't'), L'w', sign(wcscmp(wide, L"x")));

  const char *numerals[] = {"  -12ab", "0x1fz", "077", "0x", "+", "99999999999999999999", "-1", "1e3x", ".5e", "0x1.8p1", "-inf", "1e999"};
  for (int i = 0; i < 12; i++) {
    char *end, *float_end;
    errno = 0;
    long n = strtol(numerals[i], &end, 0);
    int failed = errno == ERANGE;
    double d = strtod(numerals[i], &float_end);
    printf("%ld %ld %d %llu %g %ld %Lg\n", n, at(end, numerals[i]), failed, strtoull(numerals[i], NULL, 36), d,
           at(float_end, numerals[i]), strtold(numerals[i], NULL));
  }
  printf("%d %ld %.2f\n", atoi(" 42x"), atol("-7"), atof("2.50"));

  int x = 0, y = 0, used = 0;
  float f = 0;
  char c = 0;
  int count = sscanf("12, 0x1f name=abc_1 2.5e1!", "%d , %i name=%[a-z_]%*d %f%c%n", &x, &y, b, &f, &c, &used);
  printf("%d %d %d %s %g %c %d\n", count, x, y, b, f, c, used);
  printf("%d %d %d", sscanf("", "%d", &x), sscanf("z", "%d", &x), sscanf("12345", "%2d%2d", &x, &y));
  printf(" %d %d\n", x, y);

  asprintf(&word, "%5.2Lf|%-8a|%La|%#o|%hhd|%*s|%n%zu", 3.14159L, 0.75, 1.5L, 8, 300, -4, "a", &used, sizeof used);
  printf("%s %d %s\n", word, used, strerror(ERANGE));
  free(word);
  fprintf(stderr, "not compared: %p\n", (void *)line);
  return 0;
}
