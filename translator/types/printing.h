#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "translator/support/diagnostic.h"
#include "translator/types/fault.h"

/// A work item that prints appends a record of ints to a log. The host makes the call after the launch.
namespace kernlift {

/// One thing that an argument may be.
struct PrintForm {
  /// Null, one primitive, which is boxed where the parameter takes an object, or the pieces of a string.
  ExceptionArgument spelling;
  /// Instead, the host's object that the only piece names, in the way of a host string.
  bool is_object = false;
};

struct PrintArgument {
  uint32_t offset = 0;  ///< Of its words in the record. A long or a double takes two, the low one first.
  bool has_selector = false;  ///< Its first word says which of the forms it has.
  std::vector<PrintForm> forms;
};

/// A call of a method of `PrintStream`.
struct PrintSite {
  bool TakesVarargs() const { return descriptor.find("[Ljava/lang/Object;") != std::string::npos; }

  std::string method;
  std::string descriptor;
  std::vector<PrintArgument> arguments;  ///< The stream is first, and variable arguments are spread out.
  uint32_t words = 0;                    ///< Of its records, with their heads.
  std::vector<Frame> path;
};

/// Where things are in the log. Every launch starts with zeros before the records.
struct PrintLog {
  /// How many words of records have been claimed. If that is more than the log has, some were left out.
  static constexpr int32_t kUsed = 0;
  static constexpr int32_t kRecords = 1;
  /// The words of records that a launch's first log has room for, and those of its largest.
  static constexpr int32_t kFirstCapacity = 1 << 18;
  static constexpr int32_t kMaxCapacity = 1 << 26;

  // The head of a record.
  static constexpr uint32_t kSite = 0;
  static constexpr uint32_t kPass = 1;
  static constexpr uint32_t kItem = 2;  ///< Its place in the range, with dimension 0 innermost.
  static constexpr uint32_t kHeadWords = 3;

  std::vector<PrintSite> sites;
  /// The work items meet at barriers, so the records must stay in the order in which they were made.
  bool keeps_order = false;
};

}  // namespace kernlift
