#pragma once

#include <array>
#include <mutex>
#include <string_view>

#include "tests/fake_driver/script.h"

namespace fake {

enum class Kind : uint8_t { kContext, kQueue, kBuffer, kProgram, kKernel, kEvent };

/// LIBRARY.counters, mapped so that a test reads and writes it while the driver runs. As in
/// FakeCounters.java.
struct Counters {
  int64_t calls;
  int64_t fail_first;  ///< The calls with these numbers, and those between, fail with `fail_status`.
  int64_t fail_last;
  int64_t fail_status;
  int64_t failures;
  int64_t misuses;              ///< Calls on an object that was released already.
  std::array<int64_t, 6> live;  ///< By `Kind`.
};

/// The driver's state: the script, the objects that it has handed out, and the record of calls.
class Ledger {
 public:
  Ledger(const std::string& library, const cl_icd_dispatch* table);

  std::deque<Actor>& actors() { return script_.actors; }
  /// The platform or device itself, or the device that an object was made for. Null for an unknown handle.
  Actor* OwnerOf(const void* handle);
  /// Records a call and applies the rules. Gives the status that it is to fail with, or success.
  cl_int Enter(std::string_view call, const void* receiver);
  /// Makes one of PoCL's objects ours, by pointing it at our table.
  void Adopt(void* handle, Kind kind, Actor* device);
  void Count(const void* handle, int references);

 private:
  struct Object {
    Kind kind;
    Actor* device;
    int references;
  };

  std::string ActionFor(std::string_view call, Actor* owner);

  std::recursive_mutex mutex_;
  const cl_icd_dispatch* table_;
  Script script_;
  std::map<const void*, Object> objects_;
  Counters* counters_;
  int log_;
};

}  // namespace fake
