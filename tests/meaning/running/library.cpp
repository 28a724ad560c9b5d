// The C++ library: its thread-locals, exceptions, destructors, and an allocator that the program replaces.
#include <cstdlib>
#include <future>
#include <iostream>
#include <mutex>
#include <stdexcept>
#include <thread>

static int allocations;
void *operator new(std::size_t size) { return ++allocations, std::malloc(size); }
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, std::size_t) noexcept { std::free(memory); }

struct Noisy {
  const char *name;
  Noisy(const char *name) : name(name) { std::cout << "+" << name << "\n"; }
  virtual ~Noisy() { std::cout << "-" << name << "\n"; }
};
Noisy global("global");
thread_local Noisy local("thread");

int main() {
  static Noisy inner("static");
  std::once_flag flag;
  std::call_once(flag, [] { std::cout << "once\n"; });
  std::thread([] { std::cout << local.name << "\n"; }).join();
  int before = allocations;
  try {
    Noisy unwound("unwound");
    throw std::runtime_error("thrown");
  } catch (const std::exception &error) {
    std::cout << error.what() << " " << allocations - before << " " << local.name << "\n";
  }
  return std::async([] { return 7; }).get();
}
