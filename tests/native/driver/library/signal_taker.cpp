// Copies of this library play a driver, a library that the driver opens, and one of the program's own.

#include <dlfcn.h>

#include <csignal>
#include <cstdlib>
#include <string>

namespace {

void Handler(int /*signal*/) {}

int Install(int signal, decltype(&sigaction) setter) {
  struct sigaction action {};
  action.sa_handler = Handler;
  return setter(signal, &action, nullptr);
}

// NOLINTNEXTLINE(concurrency-mt-unsafe): the tests have one thread.
const bool kTookOneAtLoad =
    std::getenv("TAKE_SIGNAL_AT_LOAD") != nullptr && Install(SIGUSR2, &sigaction) == 0;

/// Opens what a variable names, once.
void* OpenAtLoad() {
  const char* variable = std::getenv("OPEN_AT_LOAD");  // NOLINT(concurrency-mt-unsafe)
  if (variable == nullptr) return nullptr;
  const std::string name = variable;
  unsetenv("OPEN_AT_LOAD");  // NOLINT(concurrency-mt-unsafe)
  return dlopen(name.c_str(), RTLD_NOW);
}

const void* const kOpenedAtLoad = OpenAtLoad();

}  // namespace

#define EXPORTED extern "C" __attribute__((visibility("default")))

/// Without a `setter`, it calls the `sigaction` that it imports.
EXPORTED int Take(int signal, decltype(&sigaction) setter) {
  return Install(signal, setter != nullptr ? setter : &sigaction);
}

/// Gives the library, or with a `function` the address of that.
EXPORTED void* Open(const char* name, const char* function) {
  void* library = dlopen(name, RTLD_NOW);
  return library != nullptr && function != nullptr ? dlsym(library, function) : library;
}
