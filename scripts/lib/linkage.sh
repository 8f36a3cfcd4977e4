# shellcheck shell=bash
# Checks what a native library of any platform offers to a process, and what it needs from the system.

oldest_glibc=2.28

# Prints the symbols that the library FILE of a PLATFORM exports.
exports_of() {
  case $1 in
    linux-*) llvm-nm --dynamic --defined-only --just-symbol-name "$2" ;;
    macos-*) llvm-objdump --macho --exports-trie "$2" | awk '/^0x/ { print substr($2, 2) }' ;;
    windows-*) llvm-readobj --coff-exports "$2" | awk '$1 == "Name:" { print $2 }' ;;
  esac
}

# Prints the libraries that it is linked to.
needs_of() {
  case $1 in
    linux-*) llvm-objdump --private-headers "$2" | awk '$1 == "NEEDED" { print $2 }' ;;
    macos-*) llvm-objdump --macho --dylibs-used "$2" | awk 'NR > 2 { print $1 }' ;;
    windows-*) llvm-readobj --coff-imports "$2" | awk '$1 == "Name:" { print $2 }' ;;
  esac
}

# Prints a pattern for the libraries that every system of a PLATFORM has.
system_libraries() {
  case $1 in
    linux-*) echo '(lib(c|m|dl|pthread|rt)|ld-linux[-_a-z0-9]*)\.so\.[0-9]' ;;
    macos-*) echo '/usr/lib/libSystem\.B\.dylib' ;;
    windows-*) echo '(KERNEL32|ADVAPI32|msvcrt)\.dll' ;;
  esac
}

# Fails unless the library FILE of a PLATFORM exports its JNI entry points alone, and loads on the oldest system.
check_library() {
  local platform=$1 file=$2 exports needs extra glibc
  exports=$(exports_of "$platform" "$file")
  grep -qx JNI_OnLoad <<<"$exports" || die "$file does not export JNI_OnLoad"
  ! extra=$(grep -vE '^(Java_|JNI_On)' <<<"$exports") || die "$file exports more than JNI's entry points: $extra"
  needs=$(needs_of "$platform" "$file")
  ! extra=$(grep -vxE "$(system_libraries "$platform")" <<<"$needs") || die "$file needs what a system may lack: $extra"
  if [[ $platform = linux-* ]]; then
    grep -q __cxa_finalize <(llvm-nm --dynamic --undefined-only "$file") ||
      die "$file would leave its destructors registered when it is unloaded"
    # A version without a number, such as GLIBC_ABI_DT_RELR, sorts after all others.
    glibc=$(llvm-objdump --private-headers "$file" | sed -n 's/.* GLIBC_//p' | sort --version-sort | tail -n 1)
    printf '%s\n' "$glibc" $oldest_glibc | sort --version-sort --check=quiet ||
      die "$file needs glibc $glibc, which is newer than $oldest_glibc"
  fi
  needs=${needs//$'\n'/, }
  say "$platform exports $(wc -l <<<"$exports") JNI entry points, and needs $needs${glibc:+ of glibc $glibc}"
}
