#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

// The fake exports the whole API, so that it can also play a library that is no ICD.
#define CL_API_ENTRY __attribute__((visibility("default")))
#include "native/driver/opencl_c.h"
// After the version is chosen.
#include <CL/cl_icd.h>

/// What the fake plays. FakeDriver.java writes it to LIBRARY.script, and documents each part.
namespace fake {

struct Rule {
  std::string call;   ///< Or `*`.
  int64_t first = 1;  ///< The first and last of the matching calls that it applies to, from 1.
  int64_t last = 1;
  std::string action;  ///< `crash`, `hang`, `throw`, `take-signals`, or a status to return.
  int64_t seen = 0;
};

/// A platform or a device. Its address is its handle.
struct Actor {
  const cl_icd_dispatch* table = nullptr;
  Actor* platform = nullptr;  ///< Null for a platform.
  std::map<cl_uint, std::string> info;
  std::vector<Rule> rules;
  std::optional<std::string> build_log;  ///< Set where builds fail.
  bool loses_kernels = false;
  bool skips_launches = false;
  bool has_hasty_waits = false;
  size_t kernel_group_limit = SIZE_MAX;
};

struct Script {
  std::deque<Actor> actors;
  std::vector<Rule> rules;  ///< For calls on any object.
};

Script ReadScript(const std::string& file, const cl_icd_dispatch* table);

}  // namespace fake
