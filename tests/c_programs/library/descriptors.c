#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void show(const char *what, long result) { printf("%s: %ld %d\n", what, result, result < 0 ? errno : 0); }

int main(void) {
  char text[16] = {0};
  show("missing", open("notes", O_RDONLY));
  show("access before", access("notes", F_OK));
  int out = open("notes", O_WRONLY | O_CREAT | O_EXCL, 0644);
  show("write", write(out, "one two", 7));
  show("read from a writer", read(out, text, 1));
  show("exclusive", open("notes", O_WRONLY | O_CREAT | O_EXCL, 0644));
  show("access", access("notes", R_OK | W_OK));
  show("execute", access("notes", X_OK));
  show("close", close(out));

  int both = open("notes", O_RDWR | O_APPEND);
  show("the same number", both == out);
  show("start", lseek(both, 0, SEEK_CUR));
  show("append", write(both, "!", 1));
  show("seek", lseek(both, -4, SEEK_END));
  show("before the start", lseek(both, -9, SEEK_SET));
  show("read", read(both, text, sizeof text));
  puts(text);
  show("at the end", read(both, text, 1));

  FILE *stream = fdopen(creat("notes", 0644), "w");
  fputs("new", stream);
  fclose(stream);
  show("truncated", lseek(both, 0, SEEK_END));
  show("unlink", unlink("notes"));
  show("input", read(0, text, 1));
}
