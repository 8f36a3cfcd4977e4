#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What Linux, macOS and Windows each do their own way; windows.cpp implements it for Windows, and
/// posix.cpp and signal_handlers.cpp for the others. All text is UTF-8.
namespace kernlift::os {

enum class System { kLinux, kMacOs, kWindows };

#if defined(_WIN32)
inline constexpr System kSystem = System::kWindows;
#elif defined(__APPLE__)
inline constexpr System kSystem = System::kMacOs;
#else
inline constexpr System kSystem = System::kLinux;
#endif

// Libraries

/// Opens a path, or a bare name that the system searches for. Null, with the system's words in `error`, if it
/// cannot. The library is never closed, and counts as a driver from then on.
void* OpenLibrary(const std::string& name, std::string& error);
/// Null where the library has no such symbol.
void* FindSymbol(void* library, const char* symbol);
/// The file that the code at `address` was loaded from, or nothing.
std::string FileContaining(const void* address);

// Signals, or on Windows the filter of unhandled exceptions. Calls must take turns.

/// Notes the process's handlers. On Linux, the drivers' libraries cannot change one from now on.
void FreezeSignalHandlers();
/// Puts back each noted handler that a driver has replaced. A handler that anyone else has installed stays.
void RestoreSignalHandlers();
/// Lets libraries change handlers again.
void ThawSignalHandlers();

// Files

/// Whether this is a folder of this user's, in which no other user can write.
bool IsPrivateFolder(const std::string& folder);
bool MayWriteIn(const std::string& folder);
/// Creates a new file, named `prefix`, six random characters and `suffix`, that is as private as the system
/// allows. Gives its path, or nothing, leaving no file, if it cannot be written in full.
std::string WritePrivateFile(const std::string& prefix, std::string_view suffix, std::string_view contents);
/// The group that owns a file which this process may not read and write. Nothing where it may.
std::optional<std::string> DenyingGroup(const std::string& path);
/// Where temporary files go, the user's own choice first.
std::vector<std::string> TemporaryFolders();

// The process

/// Empty where the variable is not set.
std::string Environment(const char* name);
/// How many processors this process may run on.
int UsableCores();
/// Memory straight from the system, or null. All of it goes back with `FreePages`.
void* AllocatePages(size_t bytes);
void FreePages(void* memory, size_t bytes);
/// Asks for huge pages under as much of this page-aligned memory as can have them. It may have no effect.
void PreferHugePages(void* memory, size_t bytes);
/// Copies as `memcpy` does, but gives false where that would end the process for want of readable memory.
bool CopyIfReadable(const void* from, void* to, size_t bytes);
/// The size of the stack that a new thread gets when it asks for none. On Linux it follows `ulimit -s`.
size_t DefaultStackBytes();
/// About how much of its own stack the calling thread has left; 0 if that is not known.
size_t FreeStackBytes();
/// Runs `there` on a new thread and `here` on this one, and waits for both. Neither may throw. Only the part
/// of the new stack that is in use takes memory. Throws `std::bad_alloc` if the thread cannot start.
void RunSideBySide(size_t stack_bytes, const std::function<void()>& there, const std::function<void()>& here);

}  // namespace kernlift::os
