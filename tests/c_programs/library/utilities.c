#include <complex.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct entry { char name[5]; int rank; };
static int by_rank(const void *a, const void *b) { return ((struct entry *)a)->rank - ((struct entry *)b)->rank; }
static int by_text(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }
static void on_signal(int number) { printf("signal %d\n", number); }
static void goodbye(void) { puts("goodbye"); }

int main(void) {
  clock_t start = clock();
  atexit(goodbye);
  printf("%d\n", rand());
  srand(4000000000u);
  struct entry entries[9];
  for (int i = 0; i < 9; i++) {
    entries[i].rank = rand() % 5;
    sprintf(entries[i].name, "e%d", i);
  }
  qsort(entries, 9, sizeof *entries, by_rank);
  for (int i = 0; i < 9; i++) printf("%s:%d ", entries[i].name, entries[i].rank);
  char *words[] = {"pear", "fig", "apple", "plum"}, *key = "pear";
  qsort(words, 4, sizeof *words, by_text);
  printf("%td\n", (char **)bsearch(&key, words, 4, sizeof *words, by_text) - words);
  unsigned seed = 5;
  srand48(9);
  printf("%.12f ", drand48());
  printf("%ld %d\n", mrand48(), rand_r(&seed));
  div_t d = div(-7, 2);
  ldiv_t l = ldiv(1L << 40, -3);
  printf("%d %d %ld %ld\n", d.quot, d.rem, l.quot, l.rem);

  FILE *file = tmpfile();
  fprintf(file, "%d apples\nsecond line\n", 12);
  fwrite(entries, sizeof *entries, 2, file);
  rewind(file);
  char line[16];
  int count;
  fscanf(file, "%d %s ", &count, line);
  printf("%d %s %ld\n", count, line, ftell(file));
  ungetc(getc(file) - 32, file);
  while (fgets(line, 8, file) && printf("(%s)", line) && !strchr(line, '\n')) {}
  printf("%zu", fread(entries + 4, sizeof *entries, 3, file));
  printf(" %s %d %d\n", entries[5].name, feof(file) != 0, feof_unlocked(file) != 0);
  fseek(file, 3, SEEK_SET);
  putc_unlocked(getc_unlocked(file), stdout);
  fclose(file);
  printf(" %d %d %d\n", fopen("no such file", "r") == NULL, getchar(), getenv("NO_SUCH_VARIABLE") == NULL);

  volatile double x = 0.7;
  int exponent;
  double whole, fraction = modf(x * 10.5, &whole), mantissa = frexp(x * 100, &exponent);
  printf("%.6f %.6f %.6f %.4f %.8Lf\n", sin(x), pow(x, 2.5), atan2(x, -1) + log(x), expf(x), sqrtl(x));
  printf("%g %g %g %d %ld %g\n", whole, fraction, mantissa, exponent, lround(x * 5), ldexp(x, 3));
  double complex z = (x + 2 * I) / (3 - x * I);
  float complex w = (float complex)z * (float complex)z / (1.0f + (float)x * I);
  printf("%.6f %.6f %.4f %.6f\n", creal(z), cimag(z), crealf(w), cabs(z));
  printf("%g ", remquo(x * 10, 2, &exponent));
  printf("%d %g %a %g\n", exponent & 7, scalbln(x, 3), nexttoward(x, 1), difftime(5, 3));
  signal(SIGINT, on_signal);
  raise(SIGINT);
  char *command[] = {"name", "-vn3", "-n", "4", "-x", "--", "-v"};
  opterr = 0;
  for (int letter; (letter = getopt(7, command, "vn:")) != -1;) printf("%c%s ", letter, letter == 'n' ? optarg : "");
  printf("%d\n", optind);
  void *aligned;
  printf("%d\n", posix_memalign(&aligned, 64, 10) + (int)((size_t)aligned % 64));
  free(aligned);
  fprintf(stderr, "%f seconds\n", (double)(clock() - start) / CLOCKS_PER_SEC);
  return 0;
}
