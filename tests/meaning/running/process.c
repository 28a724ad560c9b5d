// What a program sees of its process.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char etext, end;
static _Thread_local int own = 3;

static void *thread(void *unused) { return (void *)(long)++own; }

int main(int count, char **arguments, char **environment) {
  printf("%s %d %d\n", program_invocation_name, environment == environ, &etext < &end);
  printf("%d %d\n", dlsym(RTLD_DEFAULT, "mi_malloc") != 0, getopt(count, arguments, "x"));
  for (int number = 1; number < 32; number++) {
    struct sigaction action;
    sigaction(number, 0, &action);
    // `run` catches these, to report a crash.
    int is_fatal = (number >= SIGILL && number <= SIGFPE) || number == SIGSEGV;
    printf("%d", is_fatal || action.sa_handler == SIG_DFL);
  }
  pthread_t other;
  void *result;
  pthread_create(&other, 0, thread, 0);
  pthread_join(other, &result);
  char *line = 0;
  size_t size;
  getline(&line, &size, stdin);
  printf(" %d %ld %s", own, (long)result, line);
  free(line);
  fflush(stdout);
  if (fork() == 0)
    _exit(7);
  int status;
  wait(&status);
  errx(WEXITSTATUS(status), "done");
}
