/* Static helpers, unused parameters, aliases, assembly, and names that the C library has too. */
int printf(const char *, ...);

int total;
extern int same_total __attribute__((alias("total")));
extern int weak_total __attribute__((weak, alias("total")));
static const int primes[] = {2, 3, 5, 7, 11};
static __thread int calls;

/* Neither is the library's. */
static int puts(const char *text) { return total += text[0]; }
static int abs(int value) { return value + 1000; }

__attribute__((noinline)) static int ignores(int *unused, int value, long also_unused) { return ++calls + value; }
__attribute__((noinline)) static void peeks(int *only_read) { volatile int seen = *only_read; }
__attribute__((noinline)) static int always_four(int value) { return 4; }
__attribute__((noinline)) static const int *first_prime(void) { return primes; }

struct pair { long left, right, padding[3]; };
static struct pair swapped(struct pair pair) { return (struct pair){pair.right, pair.left}; }

int twice(int value) { return 2 * value; }
int doubled(int) __attribute__((alias("twice")));

__attribute__((used)) static int from_assembly(void) { return 41; }
#ifdef __x86_64__
__asm__(".text\n.globl through_assembly\nthrough_assembly:\n\tjmp from_assembly");
#else
__asm__(".text\n.globl through_assembly\nthrough_assembly:\n\tb from_assembly");
#endif
int through_assembly(void);

static int aliased(void) {
  total = 1;
  same_total = 2;
  int seen = total;
  weak_total = 3;
  int (*one)(int) = twice, (*other)(int) = doubled;
  return seen * 100 + total * 10 + (one == other);
}

static int weekday(int day) {
  switch (day) {
  case 0: return 17;
  case 1: return 4;
  case 2: return 29;
  case 3: return 8;
  default: return -1;
  }
}

static int sum(int count) {
  int result = 0;
  for (int i = 0; i < count; i++)
    result += primes[i % 5] * weekday(i);
  return result;
}

__attribute__((constructor)) static void start(void) { calls = 10; }

int main(int count, char **arguments) {
  int local = count;
  peeks(&local);
  printf("a whole line\n");
  printf("%d %d %d\n", ignores(&local, 3, 4), always_four(local), aliased());
  printf("%d %d %d\n", puts("a"), abs(-5), through_assembly());
  printf("%ld %d %d\n", swapped((struct pair){1, 2}).left, sum(count + 6), first_prime() == primes);
  return doubled(local) + 5;
}
