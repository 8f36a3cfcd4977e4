#include "native/os/driver_libraries.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "native/os/imports.h"
#include "native/os/lasting.h"
#include "native/os/os.h"
#include "native/os/signal_shields.h"

#ifdef KERNLIFT_REDIRECTS_IMPORTS

// `dlopen` and `dlsym` search according to the library that they are called from. So each stand-in calls an
// observer with the first argument, and then jumps to the function that the observer returns, with the
// driver's arguments and return address in place. C++ cannot promise such a jump.
#ifdef __x86_64__
#define KL_OBSERVE_AND_JUMP(observer)            \
  "endbr64\n"                                    \
  "sub $24, %rsp\n .cfi_adjust_cfa_offset 24\n"  \
  "mov %rdi, (%rsp)\n mov %rsi, 8(%rsp)\n"       \
  "call " #observer                              \
  "\n"                                           \
  "mov (%rsp), %rdi\n mov 8(%rsp), %rsi\n"       \
  "add $24, %rsp\n .cfi_adjust_cfa_offset -24\n" \
  "jmp *%rax\n"
#else
#define KL_OBSERVE_AND_JUMP(observer)                       \
  "hint #34\n"                                              \
  "stp x29, x30, [sp, #-32]!\n .cfi_adjust_cfa_offset 32\n" \
  ".cfi_rel_offset x30, 8\n"                                \
  "stp x0, x1, [sp, #16]\n"                                 \
  "bl " #observer                                           \
  "\n"                                                      \
  "mov x16, x0\n"                                           \
  "ldp x0, x1, [sp, #16]\n"                                 \
  "ldp x29, x30, [sp], #32\n .cfi_adjust_cfa_offset -32\n"  \
  ".cfi_restore x30\n"                                      \
  "br x16\n"
#endif

#define KL_DEFINE_STAND_IN(name, observer)                                                    \
  asm(".pushsection .text\n .balign 16\n .globl " #name "\n .hidden " #name "\n .type " #name \
      ", %function\n" #name                                                                   \
      ":\n .cfi_startproc\n" KL_OBSERVE_AND_JUMP(observer) ".cfi_endproc\n .popsection");     \
  extern "C" __attribute__((visibility("hidden"))) void name()

KL_DEFINE_STAND_IN(KernliftWatchedDlopen, KernliftBeforeDlopen);
KL_DEFINE_STAND_IN(KernliftWatchedDlsym, KernliftBeforeDlsym);

#endif

namespace kernlift::os {
namespace {

/// The dynamic linker is never called under this lock, because a library's constructor may come here while it
/// holds the linker's.
std::mutex libraries_mutex;

/// One call of `dlopen`.
struct Opening {
  std::string name;
  std::vector<std::string> files_before = LoadedFiles();
};

struct DriverLibraries {
  std::set<std::string> files;
  std::set<std::string> dependencies;  ///< The names by which they are linked to others.
  /// What each thread last asked `dlopen` for, until that library is watched.
  std::map<std::thread::id, Opening> being_opened;
};

/// Set once a driver calls into this copy of Kernlift, which must then outlive its class loader.
std::atomic<bool> is_pinned = false;
std::atomic<bool> has_started_late = false;

DriverLibraries& Libraries() {
  static DriverLibraries* const kLibraries = [] {
    auto* libraries = new DriverLibraries;
    AtUnload(Layer::kDevices, [libraries] {
      if (!is_pinned) delete libraries;
    });
    return libraries;
  }();
  return *kLibraries;
}

/// Null for a function that a driver may call unwatched.
void* StandInFor([[maybe_unused]] std::string_view function) {
#ifdef KERNLIFT_REDIRECTS_IMPORTS
  if (function == "dlopen") return reinterpret_cast<void*>(&KernliftWatchedDlopen);
  if (function == "dlsym") return reinterpret_cast<void*>(&KernliftWatchedDlsym);
  if (function == "sigaction") return reinterpret_cast<void*>(&ShieldedSigaction);
  if (function == "signal") return reinterpret_cast<void*>(&ShieldedSignal);
#endif
  return nullptr;
}

/// Every copy of Kernlift has the same file name, in a folder of its own.
bool IsCopyOf(const std::string& own_file, const std::string& file) {
  return file != own_file && file.ends_with(own_file.substr(own_file.rfind('/') + 1));
}

void RedirectImports(const Linkage& linkage) {
  for (const Import& import : linkage.imports) {
    void* stand_in = StandInFor(import.name);
    if (stand_in == nullptr || *import.slot == stand_in) continue;
    const std::string own_file = FileContaining(stand_in);
    if (IsCopyOf(own_file, FileContaining(*import.slot))) continue;
    if (!is_pinned.exchange(true)) dlopen(own_file.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    Redirect(import, stand_in);
  }
}

/// Gives the names of its dependencies that are new.
std::vector<std::string> Remember(Linkage linkage) {
  const std::lock_guard lock(libraries_mutex);
  Libraries().files.insert(linkage.file);
  std::erase_if(linkage.needed,
                [](const std::string& name) { return !Libraries().dependencies.insert(name).second; });
  return std::move(linkage.needed);
}

/// Gives the handle of the loaded library of that name, only to compare, or null if there is none. A known
/// file is redirected again, since it may have been closed and opened meanwhile.
const void* WatchDriver(const std::string& name) {
  // This waits for a library that another thread is still loading, and keeps it mapped meanwhile.
  void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) {
    dlerror();  // NOLINT(concurrency-mt-unsafe): its state is per thread. The driver must not see our error.
    return nullptr;
  }
  // The executable has no file name here, and is no driver's even if one opens it.
  if (Linkage linkage = LinkageOf(library); !linkage.file.empty()) {
    RedirectImports(linkage);
    for (const std::string& needed : Remember(std::move(linkage))) WatchDriver(needed);
  }
  dlclose(library);
  return library;
}

/// Watches what a call of `dlopen` has loaded. If the library is `just_opened`, that is every new file, since
/// no other thread can load one during the call. This finds what the library's constructors opened unwatched.
void WatchOpened(const Opening& opening, const void* just_opened) {
  const std::vector<std::string> files = LoadedFiles();
  if (const void* library = WatchDriver(opening.name); library == nullptr || library != just_opened) return;
  for (const std::string& file : files) {
    if (!std::ranges::binary_search(opening.files_before, file)) WatchDriver(file);
  }
}

/// Watches the library that this thread opened last, and notes that it is about to open `next`, if anything.
/// `searched` is the library in which the thread is about to look for a function, if any.
[[maybe_unused]] void CatchUp(const char* next, void* searched) noexcept {
  try {
    std::unique_lock lock(libraries_mutex);
    const auto opened = Libraries().being_opened.extract(std::this_thread::get_id());
    lock.unlock();
    if (opened) WatchOpened(opened.mapped(), searched);
    if (next == nullptr) return;
    Opening opening{next};
    lock.lock();
    Libraries().being_opened.insert_or_assign(std::this_thread::get_id(), std::move(opening));
  } catch (const std::bad_alloc&) {
    return;  // The driver's call must go on, though one library stays unwatched.
  }
}

}  // namespace

#ifdef KERNLIFT_REDIRECTS_IMPORTS

extern "C" __attribute__((used, visibility("hidden"))) void* KernliftBeforeDlopen(const char* name) {
  CatchUp(name, nullptr);
  return reinterpret_cast<void*>(&dlopen);
}

// A driver asks for a function before it runs any in a library that it has opened.
extern "C" __attribute__((used, visibility("hidden"))) void* KernliftBeforeDlsym(void* library) {
  CatchUp(nullptr, library);
  return reinterpret_cast<void*>(&dlsym);
}

#endif

void* OpenDriverLibrary(const std::string& name, int flags) {
  if (void* earlier = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
    if (!IsDriverLibrary(LinkageOf(earlier).file)) has_started_late = true;
    dlclose(earlier);
  }
  const Opening opening{name};
  void* library = dlopen(name.c_str(), flags);
  if (library != nullptr) WatchOpened(opening, library);
  return library;
}

bool IsDriverLibrary(const std::string& file) {
  std::unique_lock lock(libraries_mutex);
  // A library can install a handler from its constructor, without ever being asked for a function.
  const std::map<std::thread::id, Opening> opened = Libraries().being_opened;
  lock.unlock();
  for (const auto& [thread, opening] : opened) WatchDriver(opening.name);
  lock.lock();
  return Libraries().files.contains(file);
}

bool AreAllDriversWatched() { return StandInFor("dlopen") != nullptr && !has_started_late; }

}  // namespace kernlift::os
