#include "native/os/imports.h"

#ifdef KERNLIFT_REDIRECTS_IMPORTS

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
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

const Elf64_Dyn* DynamicSection(const dl_phdr_info& module) {
  const Elf64_Phdr* segment = FindSegment(module, PT_DYNAMIC);
  return segment != nullptr ? reinterpret_cast<const Elf64_Dyn*>(module.dlpi_addr + segment->p_vaddr)
                            : nullptr;
}

std::vector<uint64_t> DynamicValues(const dl_phdr_info& module, int64_t tag) {
  std::vector<uint64_t> values;
  for (const Elf64_Dyn* entry = DynamicSection(module); entry != nullptr && entry->d_tag != DT_NULL;
       ++entry) {
    if (entry->d_tag == tag) values.push_back(entry->d_un.d_val);
  }
  return values;
}

/// An entry of the dynamic section; 0 where there is none.
uint64_t DynamicValue(const dl_phdr_info& module, int64_t tag) {
  const std::vector<uint64_t> values = DynamicValues(module, tag);
  return values.empty() ? 0 : values.front();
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

uintptr_t PageSize() { return static_cast<uintptr_t>(sysconf(_SC_PAGESIZE)); }

void AddImports(const dl_phdr_info& module, std::span<const Elf64_Rela> relocations, Linkage& linkage) {
  const auto* symbols = DynamicTable<Elf64_Sym>(module, DT_SYMTAB);
  const auto* names = DynamicTable<char>(module, DT_STRTAB);
  // The dynamic linker has made the whole pages of this segment read-only.
  const Elf64_Phdr* sealed = FindSegment(module, PT_GNU_RELRO);
  const uintptr_t start = sealed != nullptr ? module.dlpi_addr + sealed->p_vaddr : 0;
  const uintptr_t end = sealed != nullptr ? (start + sealed->p_memsz) & -PageSize() : 0;
  for (const Elf64_Rela& relocation : relocations) {
    if (!IsImport(relocation)) continue;
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (symbol.st_shndx != SHN_UNDEF) continue;
    const uintptr_t slot = module.dlpi_addr + relocation.r_offset;
    linkage.imports.push_back(
        {names + symbol.st_name, reinterpret_cast<void**>(slot), slot >= start && slot < end});
  }
}

std::span<const Elf64_Rela> Relocations(const dl_phdr_info& module, int64_t table_tag, int64_t size_tag) {
  return {DynamicTable<Elf64_Rela>(module, table_tag), DynamicValue(module, size_tag) / sizeof(Elf64_Rela)};
}

/// Has no segments if the library is not among the process's modules.
dl_phdr_info ModuleOf(void* library) {
  dl_phdr_info found{.dlpi_name = ""};
  link_map* map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return found;
  ForEachModule([&](const dl_phdr_info& module) {
    if (DynamicSection(module) != map->l_ld) return;
    found = {module.dlpi_addr, module.dlpi_name, module.dlpi_phdr, module.dlpi_phnum};
  });
  return found;
}

}  // namespace

std::vector<std::string> LoadedFiles() {
  std::vector<std::string> files;
  ForEachModule([&](const dl_phdr_info& module) { files.emplace_back(module.dlpi_name); });
  std::ranges::sort(files);
  return files;
}

Linkage LinkageOf(void* library) {
  const dl_phdr_info module = ModuleOf(library);
  Linkage linkage{.file = module.dlpi_name};
  for (const uint64_t name : DynamicValues(module, DT_NEEDED))
    linkage.needed.emplace_back(DynamicTable<char>(module, DT_STRTAB) + name);
  AddImports(module, Relocations(module, DT_JMPREL, DT_PLTRELSZ), linkage);
  // The relative ones come first. LLVM has hundreds of thousands.
  AddImports(module, Relocations(module, DT_RELA, DT_RELASZ).subspan(DynamicValue(module, DT_RELACOUNT)),
             linkage);
  return linkage;
}

void Redirect(const Import& import, void* replacement) {
  // Two threads must not change the rights of one page at once.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  auto* page = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(import.slot) & -PageSize());
  if (import.is_read_only && mprotect(page, PageSize(), PROT_READ | PROT_WRITE) != 0) return;
  *import.slot = replacement;
  if (import.is_read_only) mprotect(page, PageSize(), PROT_READ);
}

std::string ExecutableRpath() {
  const dl_phdr_info module = ModuleOf(dlopen(nullptr, RTLD_LAZY));
  const uint64_t path = DynamicValue(module, DT_RPATH);
  // A RUNPATH replaces the RPATH, and serves only the executable's own dependencies.
  if (path == 0 || DynamicValue(module, DT_RUNPATH) != 0) return "";
  return DynamicTable<char>(module, DT_STRTAB) + path;
}

}  // namespace kernlift::os

#else

namespace kernlift::os {

std::vector<std::string> LoadedFiles() { return {}; }

Linkage LinkageOf(void* /*library*/) { return {}; }

void Redirect(const Import& /*import*/, void* /*replacement*/) {}

std::string ExecutableRpath() { return ""; }

}  // namespace kernlift::os

#endif
