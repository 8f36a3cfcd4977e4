#pragma once

#include <string>

/// Keeps track of which libraries belong to drivers, on POSIX systems: those that Kernlift opens, those that
/// they are linked to, and those that any of them opens later. That a library appears while a driver is
/// at work proves nothing, since the program may load one of its own at any moment.
///
/// A driver's library is watched by redirecting its imports. Its `dlopen` then tells of the next library, and
/// its `sigaction` and `signal` go to the shields of signal_shields.h.
namespace kernlift::os {

/// Does as `dlopen`, and counts the library as a driver's, with all that it is linked to.
void* OpenDriverLibrary(const std::string& name, int flags);

/// Whether a file, as `FileContaining` spells it, is known to be a driver's.
bool IsDriverLibrary(const std::string& file);

/// False if some library of a driver may be unknown: on a system whose imports cannot be redirected, and
/// where another binding of OpenCL, or another class loader's copy of Kernlift, has opened the drivers first.
bool AreAllDriversWatched();

}  // namespace kernlift::os
