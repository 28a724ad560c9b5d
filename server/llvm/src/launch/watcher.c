// Runs inside the user's program. On a fatal signal or a sanitizer's report, it writes the raw facts to a log, waits for
// ll-analyzer to explain them, and lets the program end as it would have. `watcher.rs` opens the descriptors.
//
// Buffers are static: the stack may be full, and MemorySanitizer takes this code's locals for uninitialised.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { LOG = 198, SESSION = 199, MAX_FRAMES = 1024, STACK_SIZE = 128 << 10 };

// The session starts with the path of ll-analyzer. If the program has closed it, there is no report.
static void explain(void) {
  static char path[4096], *arguments[] = {path, "report-crash", NULL};
  if (fcntl(SESSION, F_GET_SEALS) < 0 || pread(SESSION, path, sizeof path - 1, 0) <= 0) return;
  pid_t child = vfork();
  if (child == 0) {
    fcntl(LOG, F_SETFD, 0);
    fcntl(SESSION, F_SETFD, 0);
    execve(path, arguments, environ);
    _exit(1);
  }
  if (child > 0) waitpid(child, NULL, 0);
}

static void log_line(const char *format, uintptr_t a, uintptr_t b, uintptr_t c) {
  static char line[128];
  // Only a file in memory has seals, so this never writes to one that the program has opened under the same number.
  if (fcntl(LOG, F_GET_SEALS) >= 0 && write(LOG, line, snprintf(line, sizeof line, format, a, b, c)) < 0) return;
}

static void on_signal(int number, siginfo_t *info, void *context) {
  static void *frames[MAX_FRAMES];
  static int is_taken;
  // The first thread to crash ends the process.
  while (__atomic_exchange_n(&is_taken, 1, __ATOMIC_SEQ_CST)) pause();
  mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
  // There is no address for a signal that was sent, for one out of range, or for a vector that is not aligned.
  uintptr_t address = info->si_code > 0 && info->si_code != SI_KERNEL ? (uintptr_t)info->si_addr : UINTPTR_MAX;
#ifdef __x86_64__
  greg_t *pc = &machine->gregs[REG_RIP], *sp = &machine->gregs[REG_RSP];
#else
  unsigned long long *pc = &machine->pc, *sp = &machine->sp;
#endif
  log_line("signal %lu 0x%lx 0x%lx\n", number, address, *sp);
  // A call has gone to where no code is. The unwinder cannot start there, so go back into that call.
  if (number == SIGSEGV && address == (uintptr_t)*pc) {
#ifdef __x86_64__
    *pc = *(greg_t *)*sp - 1;
    *sp += 8;
#else
    *pc = machine->regs[30] - 4;
#endif
  }
  log_line("#0 0x%lx\n", *pc, 0, 0);
  int count = backtrace(frames, MAX_FRAMES), index = 0;
  while (index < count && frames[index] != (void *)*pc) index++;
  // A return address may be on the line after its call.
  while (++index < count) log_line("#%lu 0x%lx\n", index, (uintptr_t)frames[index] - 1, 0);
  explain();
  signal(number, SIG_DFL);
  raise(number);
}

#if SANITIZED
// The sanitizers give each thread a stack for signals.
void __sanitizer_set_report_fd(void *descriptor);
void __sanitizer_set_death_callback(void (*callback)(void));

#define OPTIONS "symbolize=0:color=never:exitcode=1:detect_leaks=0:allocator_may_return_null=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
const char *__asan_default_options(void) { return OPTIONS ":detect_stack_use_after_return=1:detect_odr_violation=0"; }
extern const char ll_analyzer_trusts_memory __attribute__((weak));
const char *__msan_default_options(void) {
  return &ll_analyzer_trusts_memory ? OPTIONS ":poison_in_dtor=1:poison_in_malloc=0:poison_in_free=0" : OPTIONS ":poison_in_dtor=1";
}
#else
// A stack overflow leaves no room for the handler.
static void add_signal_stack(void *memory) {
  stack_t stack = {.ss_sp = memory, .ss_size = STACK_SIZE};
  sigaltstack(&stack, NULL);
}

static void remove_signal_stack(void *memory) {
  stack_t none = {.ss_flags = SS_DISABLE};
  sigaltstack(&none, NULL);
  munmap(memory, STACK_SIZE);
}

static void *new_stack(void) { return mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

// It waits at the far end of the new thread's stack for signals.
struct start {
  void *(*function)(void *), *argument;
};

static void *start_thread(void *memory) {
  struct start start = *(struct start *)memory;
  void *result;
  add_signal_stack(memory);
  pthread_cleanup_push(remove_signal_stack, memory);
  result = start.function(start.argument);
  pthread_cleanup_pop(1);
  return result;
}

// This also takes the place of the C library's for the C++ library.
__attribute__((weak)) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *), void *argument) {
  __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
  struct start *start = new_stack();
  if (start == MAP_FAILED) return create(thread, attributes, function, argument);
  *start = (struct start){function, argument};
  int error = create(thread, attributes, start_thread, start);
  if (error) munmap(start, STACK_SIZE);
  return error;
}
#endif

// The JIT calls this by its name.
__attribute__((constructor(101))) void ll_analyzer_watch(void) {
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  static struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK}, old;
  static void *frame;
  fcntl(LOG, F_SETFD, FD_CLOEXEC);
  fcntl(SESSION, F_SETFD, FD_CLOEXEC);
  // The first backtrace loads a library, which a handler could not do safely.
  backtrace(&frame, 1);
#if SANITIZED
  __sanitizer_set_report_fd((void *)LOG);
  __sanitizer_set_death_callback(explain);
#else
  add_signal_stack(new_stack());
#endif
  sigfillset(&ours.sa_mask);
  for (size_t index = 0; index < sizeof fatal / sizeof *fatal; index++) {
    if (sigaction(fatal[index], NULL, &old) == 0 && old.sa_handler == SIG_DFL) sigaction(fatal[index], &ours, NULL);
  }
}
