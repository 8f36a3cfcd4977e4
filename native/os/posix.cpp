#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach/mach.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

#include "native/os/driver_libraries.h"
#include "native/os/os.h"

namespace kernlift::os {

// The flags are the ICD loader's, so that a driver opens here exactly when it opens there.
void* OpenLibrary(const std::string& name, std::string& error) {
  void* library = OpenDriverLibrary(name, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    const char* words = dlerror();  // NOLINT(concurrency-mt-unsafe): its state is per thread.
    error = words != nullptr ? words : name + ": cannot be opened";
  }
  return library;
}

void* FindSymbol(void* library, const char* symbol) { return dlsym(library, symbol); }

std::string FileContaining(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

bool IsPrivateFolder(const std::string& folder) {
  struct stat status {};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool MayWriteIn(const std::string& folder) { return access(folder.c_str(), W_OK) == 0; }

std::string WritePrivateFile(const std::string& prefix, std::string_view suffix, std::string_view contents) {
  std::string path = prefix + "XXXXXX" + std::string(suffix);
  const int file = mkstemps(path.data(), static_cast<int>(suffix.size()));
  if (file < 0) return "";
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) break;
    contents.remove_prefix(static_cast<size_t>(written));
  }
  if (close(file) == 0 && contents.empty()) return path;
  unlink(path.c_str());
  return "";
}

std::optional<std::string> DenyingGroup(const std::string& path) {
  struct stat status {};
  if (access(path.c_str(), R_OK | W_OK) == 0 || stat(path.c_str(), &status) != 0) return std::nullopt;
  group entry{};
  group* found = nullptr;
  std::array<char, 4096> buffer{};
  getgrgid_r(status.st_gid, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? std::string(found->gr_name) : std::to_string(status.st_gid);
}

std::vector<std::string> TemporaryFolders() {
  const std::string chosen = Environment("TMPDIR");
  if (chosen.empty()) return {"/tmp"};
  return {chosen, "/tmp"};
}

std::string Environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never change the environment.
  return value != nullptr ? value : "";
}

int UsableCores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1, static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)));
}

void* AllocatePages(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

void FreePages(void* memory, size_t bytes) { munmap(memory, bytes); }

void PreferHugePages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

bool CopyIfReadable(const void* from, void* to, size_t bytes) {
#ifdef __APPLE__
  vm_size_t copied = 0;
  return vm_read_overwrite(mach_task_self(), reinterpret_cast<vm_address_t>(from), bytes,
                           reinterpret_cast<vm_address_t>(to), &copied) == KERN_SUCCESS;
#else
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it is only read.
  const iovec source{const_cast<void*>(from), bytes};
  const iovec target{to, bytes};
  const ssize_t copied = process_vm_readv(getpid(), &target, 1, &source, 1, 0);
  if (copied >= 0 || errno == EFAULT) return std::cmp_equal(copied, bytes);
  // Some sandboxes and emulators lack that call, but the system checks what is written to a pipe too.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return false;
  size_t done = 0;
  while (done < bytes) {
    const ssize_t sent = write(ends[1], static_cast<const char*>(from) + done, bytes - done);
    if (sent <= 0 || read(ends[0], static_cast<char*>(to) + done, sent) != sent) break;
    done += sent;
  }
  for (const int end : ends) close(end);
  return done == bytes;
#endif
}

size_t DefaultStackBytes() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

size_t FreeStackBytes() {
  static thread_local const uintptr_t kLowest = []() -> uintptr_t {
#ifdef __APPLE__
    return reinterpret_cast<uintptr_t>(pthread_get_stackaddr_np(pthread_self())) -
           pthread_get_stacksize_np(pthread_self());
#else
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return UINTPTR_MAX;
    void* lowest = nullptr;
    size_t bytes = 0;
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    return reinterpret_cast<uintptr_t>(lowest);
#endif
  }();
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return here - std::min(here, kLowest);
}

void RunSideBySide(size_t stack_bytes, const std::function<void()>& there,
                   const std::function<void()>& here) {
  const auto start = [](void* work) -> void* {
    (*static_cast<const std::function<void()>*>(work))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, start, const_cast<std::function<void()>*>(&there));
  pthread_attr_destroy(&attributes);
  if (status != 0) throw std::bad_alloc();
  here();
  pthread_join(thread, nullptr);
}

}  // namespace kernlift::os
