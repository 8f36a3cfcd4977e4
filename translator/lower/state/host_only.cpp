#include "translator/lower/state/host_only.h"

#include <array>

#include "translator/support/refusal.h"
#include "translator/types/codes.h"

namespace kernlift::lower {
namespace {

struct HostOnly {
  std::string_view prefix;  ///< Of `owner.method`.
  std::string_view why;
  std::string_view remedy;
};

constexpr std::string_view kWriteLater =
    "Store the values in an array, and print or save them after the launch.";
constexpr std::string_view kNoWaiting = "Use AtomicInteger or a barrier, or split the work into passes.";
constexpr std::string_view kUseAtomics =
    "Use Atomics.min, max or add on an array, or a reduction of Parallel.";
constexpr std::string_view kComputeBefore =
    "Call it before the launch and keep the result in a field, or write it out with arrays and loops.";

constexpr auto kHostOnly = std::to_array<HostOnly>({
    {"java/io/", "a device has no input or output", kWriteLater},
    {"java/nio/file/", "a device has no input or output", kWriteLater},
    {"java/net/", "a device has no input or output", kWriteLater},
    {"java/util/logging/", "a device has no input or output", kWriteLater},
    {"java/lang/Thread", "a device has no Java threads", kNoWaiting},
    {"java/lang/Object.wait", "work items cannot wait for each other", kNoWaiting},
    {"java/lang/Object.notify", "work items cannot wait for each other", kNoWaiting},
    {"java/util/concurrent/locks/", "work items cannot wait for a lock", kNoWaiting},
    {"java/util/concurrent/atomic/AtomicReference.compareAndSet", "work items cannot share references",
     "Share an index into an array instead, in an AtomicInteger."},
    {"java/util/concurrent/atomic/LongAccumulator", "it keeps a cell for each Java thread", kUseAtomics},
    {"java/util/concurrent/atomic/DoubleAccumulator", "it keeps a cell for each Java thread", kUseAtomics},
    {"java/util/ArrayList.grow", "a device has no heap for a list to grow in",
     "Use an array of a fixed length, and a count of the elements in use."},
    {"java/math/BigInteger.<init>", "its numbers grow without bound",
     "Use long or double, or keep the digits in an int[] of a fixed length."},
    {"java/lang/Enum.valueOf", "it looks the name up by reflection",
     "Switch on the name, or index values()."},
    {"java/lang/String.format",
     "its pattern must be a constant that takes the values in order, with a plain %s for text",
     "Build the message with +."},
    {"java/lang/Throwable.printStackTrace", "a device has no input or output",
     "Let the exception leave the kernel, or note it in an array, and print it after the launch."},
    {"java/util/stream/",
     "a device runs only sequential streams that the work item makes from a range or an array, and none that "
     "sorts or collects",
     "Write the stream as a loop."},
    {"java/lang/String.codePoints", "streams allocate without bound", "Write a loop over codePointAt()."},
    {"java/lang/String.matches", "regular expressions allocate without bound",
     "Search with indexOf(), startsWith() and charAt(), or match before the launch."},
    {"java/lang/String.split", "a device has no heap for the parts",
     "Walk through the string with indexOf() and substring(), or split it before the launch."},
    {"java/lang/String", "a device reads strings, but cannot make new characters into one",
     "Work on numbers or a char[], and make the text before or after the launch."},
    {"java/lang/Throwable.", "an exception on a device has only its class, its message and your own fields",
     "Catch it by class, or let it leave the kernel: it then reaches Java whole."},
    {"java/lang/System.", "it needs the JVM", kComputeBefore},
    {"java/lang/Runtime.", "it needs the JVM", kComputeBefore},
    {"java/lang/Class.", "it needs the JVM", kComputeBefore},
    {"java/lang/invoke/VarHandle.",
     "a device has only the access modes of handles for the elements of int, long, float and double arrays",
     "Keep the value in such an array, or in an AtomicInteger or AtomicLong."},
    {"java/lang/invoke/", "it needs the JVM", kComputeBefore},
    {"java/lang/reflect/", "it needs the JVM", kComputeBefore},
});

struct Replacement {
  std::string_view prefix;
  std::string_view remedy;
};

constexpr std::string_view kCopyToArray = "Copy the data into an array before the launch.";

constexpr std::string_view kViewsBefore =
    "Make buffers and segments before the launch. In the kernel, get and put their values, or take slices.";

constexpr auto kReplacements = std::to_array<Replacement>({
    {"java.math.BigDecimal", "Use double, or a long that counts the smallest unit, such as cents."},
    {"java.time.",
     "Pass dates and times as numbers, such as toEpochDay() or toEpochMilli(), and convert the results after "
     "the launch."},
    {"java.util.regex.", "Search with indexOf(), startsWith() and charAt(), or match before the launch."},
    {"java.util.EnumSet", "Use a long with one bit for each ordinal()."},
    {"java.util.EnumMap", "Use an array that is indexed by ordinal()."},
    {"java.util.LinkedList", "Use an array of a fixed length, and a count of the elements in use."},
    {"java.util.Vector", kCopyToArray},
    {"java.util.Hashtable", "Copy the entries into a HashMap before the launch."},
    {"java.nio.file.", kWriteLater},
    {"java.nio.", kViewsBefore},
    {"java.lang.foreign.", kViewsBefore},
});

}  // namespace

void RefuseHostOnly(const std::string& owner, const std::string& method) {
  const std::string full_name = owner + "." + method;
  for (const HostOnly& entry : kHostOnly) {
    if (full_name.starts_with(entry.prefix))
      throw Refusal(codes::kHostOnlyCall, std::string(entry.why), std::string(entry.remedy));
  }
}

std::optional<std::string_view> ReplacementFor(std::string_view class_name) {
  for (const Replacement& entry : kReplacements) {
    if (class_name.starts_with(entry.prefix)) return entry.remedy;
  }
  return std::nullopt;
}

}  // namespace kernlift::lower
