// What runs before and after `main`, and in which order.
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor(200))) static void second(int count, char **arguments) {
  printf("second %d %s\n", count, arguments[1]);
}
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((constructor)) static void third(void) { puts("third"); }
__attribute__((destructor(101))) static void last(void) { puts("last"); }
__attribute__((destructor)) static void before_last(void) { puts("before last"); }
static void handler(int status, void *name) { printf("%s %d\n", (char *)name, status); }

__attribute__((target_clones("avx2", "default"))) int twice(int x) { return 2 * x; }

int main(int count, char **arguments) {
  on_exit(handler, "handler");
  printf("%d %d\n", twice(count), __builtin_cpu_supports("sse2") != 0);
  exit(7);
}
