#include "native/os/imports.h"

#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace kernlift::os {
namespace {

template <typename Visit>
void ForEachModule(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* data) {
        (*static_cast<Visit*>(data))(*module);
        return 0;
      },
      &visit);
}

const Elf64_Phdr* FindSegment(const dl_phdr_info& module, uint32_t type) {
  const std::span segments(module.dlpi_phdr, module.dlpi_phnum);
  const auto found = std::ranges::find(segments, type, &Elf64_Phdr::p_type);
  return found != segments.end() ? &*found : nullptr;
}

/// An entry of the dynamic section; 0 where there is none.
uint64_t DynamicValue(const dl_phdr_info& module, int64_t tag) {
  const Elf64_Phdr* segment = FindSegment(module, PT_DYNAMIC);
  if (segment == nullptr) return 0;
  const auto* entry = reinterpret_cast<const Elf64_Dyn*>(module.dlpi_addr + segment->p_vaddr);
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

template <typename T>
const T* DynamicTable(const dl_phdr_info& module, int64_t tag) {
  // glibc makes these addresses absolute, and musl does not.
  const uint64_t address = DynamicValue(module, tag);
  return reinterpret_cast<const T*>(address < module.dlpi_addr ? module.dlpi_addr + address : address);
}

bool IsImport(const Elf64_Rela& relocation) {
  const uint64_t type = ELF64_R_TYPE(relocation.r_info);
  return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT ||
         type == R_AARCH64_GLOB_DAT;
}

void Store(const dl_phdr_info& module, uintptr_t slot, void* value) {
  const auto page_size = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t page = slot & -page_size;
  // The dynamic linker has made the whole pages of this segment read-only.
  const Elf64_Phdr* sealed = FindSegment(module, PT_GNU_RELRO);
  const uintptr_t start = sealed != nullptr ? module.dlpi_addr + sealed->p_vaddr : 0;
  const bool is_sealed = sealed != nullptr && slot >= start && page + page_size <= start + sealed->p_memsz;
  if (is_sealed && mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0) return;
  *reinterpret_cast<void**>(slot) = value;
  if (is_sealed) mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ);
}

bool Redirect(const dl_phdr_info& module, std::span<const Elf64_Rela> relocations, std::string_view name,
              void* replacement) {
  const auto* symbols = DynamicTable<Elf64_Sym>(module, DT_SYMTAB);
  const auto* names = DynamicTable<char>(module, DT_STRTAB);
  bool is_found = false;
  for (const Elf64_Rela& relocation : relocations) {
    if (!IsImport(relocation)) continue;
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (symbol.st_shndx == SHN_UNDEF && name == names + symbol.st_name) {
      Store(module, module.dlpi_addr + relocation.r_offset, replacement);
      is_found = true;
    }
  }
  return is_found;
}

std::span<const Elf64_Rela> Relocations(const dl_phdr_info& module, int64_t table_tag, int64_t size_tag) {
  return {DynamicTable<Elf64_Rela>(module, table_tag), DynamicValue(module, size_tag) / sizeof(Elf64_Rela)};
}

}  // namespace

Modules LoadedModules() {
  Modules modules;
  ForEachModule([&](const dl_phdr_info& module) { modules.insert(module.dlpi_phdr); });
  return modules;
}

bool RedirectImport(std::string_view name, void* replacement, const Modules& spared) {
  // Another thread's library is listed before it is relocated. Taking the dynamic linker's lock waits that
  // out.
  const Modules settled = LoadedModules();
  dlclose(dlopen(nullptr, RTLD_LAZY));
  bool is_found = false;
  ForEachModule([&](const dl_phdr_info& module) {
    if (spared.contains(module.dlpi_phdr) || !settled.contains(module.dlpi_phdr)) return;
    is_found |= Redirect(module, Relocations(module, DT_JMPREL, DT_PLTRELSZ), name, replacement);
    // The relative ones come first. LLVM has hundreds of thousands.
    is_found |=
        Redirect(module, Relocations(module, DT_RELA, DT_RELASZ).subspan(DynamicValue(module, DT_RELACOUNT)),
                 name, replacement);
  });
  return is_found;
}

}  // namespace kernlift::os

#else

namespace kernlift::os {

Modules LoadedModules() { return {}; }

bool RedirectImport(std::string_view /*name*/, void* /*replacement*/, const Modules& /*spared*/) {
  return false;
}

}  // namespace kernlift::os

#endif
