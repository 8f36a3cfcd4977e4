# shellcheck shell=bash disable=SC2154 # common.sh sets $root.
# Builds for other platforms on Debian or Ubuntu.

# Configures build/cross/PLATFORM. Further arguments go to CMake.
configure_cross() {
  local platform=$1 folder=build/cross/$1 headers=$root/build/cross/include
  shift
  case $platform in
    linux-aarch64) apt_install g++-aarch64-linux-gnu ;;
    windows-x86_64) apt_install g++-mingw-w64-x86-64-posix ;;
    macos-aarch64) ZIG=$(conda_tool zig 0.15.2)/bin/zig && export ZIG ;;
    *) die "there is no cross-compiler for '$platform'; there is for linux-aarch64 and windows-x86_64" ;;
  esac
  # These are the same on every platform, unlike the rest of /usr/include.
  mkdir -p "$headers"
  ln -sf -t "$headers" /usr/include/fmt /usr/include/CL
  ln -sfT /usr/include/CL "$headers/OpenCL" # Their name on macOS.
  configure "$folder" --toolchain "$root/cmake/toolchains/$platform.cmake" -DKERNLIFT_FMT_INCLUDE="$headers" \
    -DKERNLIFT_OPENCL_INCLUDE="$headers" "$@"
}

# Copies the native library of a CMake folder to where a jar has it, below the given folder.
stage_library() {
  local platform=$1 from=$2 to=$3/$1 file=libkernlift.so
  [[ $platform != windows-* ]] || file=kernlift.dll
  mkdir -p "$to"
  cp "$from/native/$file" "$to"
}
