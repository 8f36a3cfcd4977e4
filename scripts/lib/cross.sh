# shellcheck shell=bash disable=SC2154 # common.sh sets $root.
# Builds the native library for every platform, on Debian or Ubuntu.

all_platforms=(linux-x86_64 linux-aarch64 linux-arm macos-x86_64 macos-aarch64 windows-x86_64)

require_platforms() {
  local name
  for name; do
    grep -qxF -e "$name" <(printf '%s\n' "${all_platforms[@]}") ||
      die "'$name' is none of the platforms: ${all_platforms[*]}"
  done
}

# Configures build/cross/PLATFORM. Further arguments go to CMake.
configure_cross() {
  local platform=$1 folder=build/cross/$1 headers=$root/build/cross/include
  shift
  # LLVM's tools read and edit the libraries of every platform.
  have llvm-objcopy || apt_install llvm
  if [[ $platform = windows-* ]]; then
    apt_install g++-mingw-w64-x86-64-posix
  else
    ZIG=$(conda_tool zig 0.15.2)/bin/zig
    export ZIG
  fi
  if [[ $platform = macos-* ]]; then
    LD64=$(conda_tool lld 20.1.8)/bin/ld64.lld
    export LD64
  fi
  # These are the same on every platform, unlike the rest of /usr/include.
  mkdir -p "$headers"
  ln -sf -t "$headers" /usr/include/fmt /usr/include/CL
  ln -sfT /usr/include/CL "$headers/OpenCL" # Their name on macOS.
  configure "$folder" --toolchain "$root/cmake/toolchains/$platform.cmake" -DKERNLIFT_FMT_INCLUDE="$headers" \
    -DKERNLIFT_OPENCL_INCLUDE="$headers" "$@"
}

library_file() {
  case $1 in
    linux-*) echo libkernlift.so ;;
    macos-*) echo libkernlift.dylib ;;
    windows-*) echo kernlift.dll ;;
  esac
}

# Builds and checks a platform's library, and copies it to where a jar has it, below the given folder.
build_library() {
  local platform=$1 to=$2/$1 file
  file=$(library_file "$platform")
  configure_cross "$platform" -DKERNLIFT_TESTS=OFF
  say "Building the native library for $platform"
  cmake --build "build/cross/$platform" --target kernlift --parallel "$(processors)"
  mkdir -p "$to"
  cp "build/cross/$platform/native/$file" "$to"
  # Every process extracts the library, so size counts. The linker has stripped and signed those for macOS.
  case $platform in
    linux-*) llvm-strip "$to/$file" ;;
    windows-*) x86_64-w64-mingw32-strip "$to/$file" ;;
  esac
  check_library "$platform" "$to/$file"
}
