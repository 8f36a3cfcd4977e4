#include <aclapi.h>
#include <windows.h>
// It needs the types of windows.h.
#include <psapi.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <memory>
#include <new>
#include <random>
#include <vector>

#include "native/os/os.h"
#include "translator/support/format.h"

namespace kernlift::os {
namespace {

/// In characters, of a path or of a variable's value.
constexpr DWORD kLongestText = 32768;

LPTOP_LEVEL_EXCEPTION_FILTER noted_filter = nullptr;

std::wstring Wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

/// The text that `fill` puts in a buffer, given its size. It returns the length, as Windows' own calls do.
template <typename Fill>
std::string TextFrom(const Fill& fill) {
  std::wstring wide(kLongestText, L'\0');
  const int length = static_cast<int>(std::min(fill(wide.data(), kLongestText), kLongestText));
  std::string text(3 * length, '\0');
  text.resize(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), length, text.data(), 3 * length, nullptr, nullptr));
  return text;
}

std::string DescribeSystemError(DWORD code) {
  std::string words = TextFrom([code](wchar_t* buffer, DWORD size) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                          buffer, size - 1, nullptr);
  });
  words.erase(words.find_last_not_of(" \r\n") + 1);
  return Format("{} (error {})", words, code);
}

/// An administrator's files belong to the group of administrators, which is then the token's owner.
bool IsThisUser(PSID owner) {
  HANDLE token = nullptr;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
  bool is_same = false;
  for (const TOKEN_INFORMATION_CLASS kind : {TokenUser, TokenOwner}) {
    // Both answers start with a pointer to the identifier that follows them.
    std::array<PSID, 32> answer{};
    DWORD size = 0;
    is_same |=
        GetTokenInformation(token, kind, answer.data(), sizeof answer, &size) && EqualSid(answer[0], owner);
  }
  CloseHandle(token);
  return is_same;
}

bool LetsEveryoneWrite(PACL rules) {
  if (rules == nullptr) return true;
  for (DWORD i = 0; i < rules->AceCount; ++i) {
    void* entry = nullptr;
    if (!GetAce(rules, i, &entry)) return true;
    auto& rule = *static_cast<ACCESS_ALLOWED_ACE*>(entry);
    if (rule.Header.AceType != ACCESS_ALLOWED_ACE_TYPE) continue;
    if ((rule.Mask & (FILE_ADD_FILE | GENERIC_WRITE | GENERIC_ALL)) == 0) continue;
    for (const auto group : {WinWorldSid, WinAuthenticatedUserSid, WinBuiltinUsersSid, WinInteractiveSid}) {
      if (IsWellKnownSid(&rule.SidStart, group)) return true;
    }
  }
  return false;
}

bool WriteAll(HANDLE file, std::string_view contents) {
  constexpr size_t kLargestWrite = size_t{1} << 30;
  for (DWORD written = 0; !contents.empty(); contents.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(std::min(contents.size(), kLargestWrite));
    if (!WriteFile(file, contents.data(), size, &written, nullptr) || written == 0) return false;
  }
  return true;
}

/// Null for an address outside every module.
HMODULE ModuleContaining(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     static_cast<LPCWSTR>(address), &module);
  return module;
}

/// The modules that the process had at the first call, which comes before any driver is opened.
const std::vector<HMODULE>& ModulesBeforeDrivers() {
  static const std::vector<HMODULE> kModules = [] {
    constexpr size_t kMostModules = 4096;
    std::vector<HMODULE> modules(kMostModules);
    DWORD bytes = 0;
    K32EnumProcessModules(GetCurrentProcess(), modules.data(), kMostModules * sizeof(HMODULE), &bytes);
    modules.resize(std::min(kMostModules, bytes / sizeof(HMODULE)));
    return modules;
  }();
  return kModules;
}

/// Whether the filter is in a module that came before the drivers, or in one that Java loaded.
bool IsProgramsOwn(LPTOP_LEVEL_EXCEPTION_FILTER filter) {
  HMODULE module = ModuleContaining(reinterpret_cast<const void*>(filter));
  if (module == nullptr) return false;
  return std::ranges::count(ModulesBeforeDrivers(), module) > 0 ||
         std::ranges::any_of(std::array{"JNI_OnLoad", "Agent_OnLoad", "Agent_OnAttach"},
                             [&](const char* entry) { return GetProcAddress(module, entry) != nullptr; });
}

}  // namespace

// The working folder is never searched, and a driver finds the libraries that lie beside it.
void* OpenLibrary(const std::string& name, std::string& error) {
  std::filesystem::path path(Wide(name));
  DWORD places = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  if (path.has_parent_path()) {
    std::error_code ignored;
    path = std::filesystem::absolute(path, ignored).make_preferred();
    places |= LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
  }
  DWORD usual_mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &usual_mode);  // No dialog box.
  HMODULE library = LoadLibraryExW(path.c_str(), nullptr, places);
  const DWORD code = GetLastError();
  SetThreadErrorMode(usual_mode, nullptr);
  if (library == nullptr) error = Format("{}: {}", name, DescribeSystemError(code));
  return library;
}

void* FindSymbol(void* library, const char* symbol) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), symbol));
}

std::string FileContaining(const void* address) {
  HMODULE library = ModuleContaining(address);
  if (library == nullptr) return "";
  return TextFrom(
      [library](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(library, buffer, size); });
}

// The filter can only be read by replacing it.
void FreezeSignalHandlers() {
  ModulesBeforeDrivers();
  noted_filter = SetUnhandledExceptionFilter(nullptr);
  SetUnhandledExceptionFilter(noted_filter);
}

void RestoreSignalHandlers() {
  const LPTOP_LEVEL_EXCEPTION_FILTER now = SetUnhandledExceptionFilter(noted_filter);
  if (now == noted_filter || !IsProgramsOwn(now)) return;
  noted_filter = now;
  SetUnhandledExceptionFilter(now);
}

void ThawSignalHandlers() {}

bool IsPrivateFolder(const std::string& folder) {
  const std::wstring path = Wide(folder);
  std::error_code ignored;
  PSID owner = nullptr;
  PACL rules = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (!std::filesystem::is_directory(path, ignored) ||
      GetNamedSecurityInfoW(path.c_str(), SE_FILE_OBJECT,
                            OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, nullptr, &rules,
                            nullptr, &descriptor) != ERROR_SUCCESS) {
    return false;
  }
  const bool is_private = IsThisUser(owner) && !LetsEveryoneWrite(rules);
  LocalFree(descriptor);
  return is_private;
}

bool MayWriteIn(const std::string& folder) {
  HANDLE opened = CreateFileW(Wide(folder).c_str(), FILE_ADD_FILE, FILE_SHARE_VALID_FLAGS, nullptr,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return opened != INVALID_HANDLE_VALUE && CloseHandle(opened);
}

// The file takes its folder's rules, and a user's temporary and cache folders are private.
std::string WritePrivateFile(const std::string& prefix, std::string_view suffix, std::string_view contents) {
  constexpr int kAttempts = 100;
  std::random_device random;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const std::string path = Format("{}{:06x}{}", prefix, random() >> 8U, suffix);
    HANDLE file = CreateFileW(Wide(path).c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW, 0, nullptr);
    if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_EXISTS) continue;
    if (file == INVALID_HANDLE_VALUE) break;
    const bool is_whole = WriteAll(file, contents);
    if (CloseHandle(file) && is_whole) return path;
    DeleteFileW(Wide(path).c_str());
    break;
  }
  return "";
}

// Windows has no device nodes to be kept from.
std::optional<std::string> DenyingGroup(const std::string& /*path*/) { return std::nullopt; }

std::vector<std::string> TemporaryFolders() {
  std::string folder = TextFrom([](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); });
  if (folder.ends_with('\\')) folder.pop_back();
  return {folder};
}

std::string Environment(const char* name) {
  return TextFrom([name](wchar_t* buffer, DWORD size) {
    return GetEnvironmentVariableW(Wide(name).c_str(), buffer, size);
  });
}

int UsableCores() {
  DWORD_PTR usable = 0;
  DWORD_PTR all = 0;
  // A process that spans groups of processors has no mask.
  if (GetProcessAffinityMask(GetCurrentProcess(), &usable, &all) && usable != 0) return std::popcount(usable);
  return std::max(1, static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
}

// Large pages need a privilege here.
void* AllocatePages(size_t bytes) {
  return VirtualAlloc(nullptr, bytes, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
}

void FreePages(void* memory, size_t /*bytes*/) { VirtualFree(memory, 0, MEM_RELEASE); }

void PreferHugePages(void* /*memory*/, size_t /*bytes*/) {}

bool CopyIfReadable(const void* from, void* to, size_t bytes) {
  return ReadProcessMemory(GetCurrentProcess(), from, to, bytes, nullptr) != FALSE;
}

size_t DefaultStackBytes() {
  const auto* image = reinterpret_cast<const char*>(GetModuleHandleW(nullptr));
  const LONG headers = reinterpret_cast<const IMAGE_DOS_HEADER*>(image)->e_lfanew;
  return reinterpret_cast<const IMAGE_NT_HEADERS*>(image + headers)->OptionalHeader.SizeOfStackReserve;
}

size_t FreeStackBytes() {
  ULONG_PTR lowest = 0;
  ULONG_PTR highest = 0;
  GetCurrentThreadStackLimits(&lowest, &highest);
  return reinterpret_cast<ULONG_PTR>(&lowest) - lowest;
}

void RunSideBySide(size_t stack_bytes, const std::function<void()>& there,
                   const std::function<void()>& here) {
  const auto start = [](void* work) -> DWORD {
    (*static_cast<const std::function<void()>*>(work))();
    return 0;
  };
  HANDLE thread = CreateThread(nullptr, stack_bytes, start, const_cast<std::function<void()>*>(&there),
                               STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (thread == nullptr) throw std::bad_alloc();
  here();
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
}

}  // namespace kernlift::os
