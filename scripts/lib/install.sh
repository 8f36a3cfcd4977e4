# shellcheck shell=bash disable=SC2154 # common.sh sets $tools.
# Installs what is missing: Debian's or Ubuntu's packages system-wide, and conda-forge's under $tools.

apt_install() {
  local package missing=() as_root=()
  if ! have apt-get; then
    say "This is not Debian or Ubuntu, so going on as if these were installed: $*"
    return
  fi
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" -ne 0 ]; then
    have sudo || die "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  # One unreachable package source fails the update, though the others may have all that is needed.
  quietly "${as_root[@]}" apt-get update || true
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" ||
    die "could not install ${missing[*]}"
}

# Prints the folder that holds one pinned conda-forge package. Further arguments go to micromamba.
conda_tool() {
  local name=$1 version=$2 prefix=$tools/${CONDA_SUBDIR:+$CONDA_SUBDIR-}$1-$2
  shift 2
  if [ ! -e "$prefix/.complete" ]; then
    have micromamba || die "$name $version comes from conda-forge: install micromamba and run this again"
    say "Installing $name $version in $prefix"
    rm -rf "$prefix"
    quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "$@" "$name=$version" ||
      die "could not install $name $version"
    touch "$prefix/.complete"
  fi
  printf '%s\n' "$prefix"
}

# Prints the feature version of the JDK in a folder, or 0 if it is none.
jdk_version() {
  local version=
  [ ! -x "$1/bin/javac" ] || version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release" 2>/dev/null || true)
  printf '%s\n' "${version:-0}"
}

# Prints the home of a JDK of at least the given version, trying the user's own choice first.
find_jdk() {
  local home on_path=
  ! have javac || on_path=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")
  for home in "${JAVA_HOME:-}" "$on_path" /usr/lib/jvm/* "$tools"/openjdk-*/lib/jvm; do
    if [ -n "$home" ] && [ "$(jdk_version "$home")" -ge "$1" ]; then
      printf '%s\n' "$home"
      return
    fi
  done
  return 1
}

# Prints the home of a JDK of exactly the given version, which comes from conda-forge if there is none.
exact_jdk() {
  local home
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/* "$tools"/openjdk-*/lib/jvm; do
    if [ "$(jdk_version "$home")" = "$1" ]; then
      printf '%s\n' "$home"
      return
    fi
  done
  # Its dependencies are for drawing and printing, but for zlib, which every system has.
  home=$(conda_tool openjdk "$1" --no-deps) || return
  printf '%s\n' "$home/lib/jvm"
}

# Prints Gradle's executable. It runs on the JDK that is already here, and so trusts the same certificates as Maven.
gradle_tool() {
  local home
  home=$(conda_tool gradle 9.3.1 --no-deps) || return
  printf '%s\n' "$home/bin/gradle"
}

# Makes a JDK of version 17 or later the one that every later command uses.
need_jdk() {
  find_jdk 17 >/dev/null || {
    # Debian 13 has no JDK 17; the default JDK of Ubuntu 22.04 is older than that.
    if grep -qx 'VERSION_ID="22.04"' /etc/os-release; then
      apt_install openjdk-17-jdk-headless
    else
      apt_install default-jdk-headless
    fi
  }
  JAVA_HOME=$(find_jdk 17) || die "the build needs JDK 17 or later: install one, or set JAVA_HOME to it"
  export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH
}

need_build_tools() {
  local packages=(libfmt-dev opencl-c-headers opencl-clhpp-headers)
  need_jdk
  have "${CXX:-c++}" || packages+=(g++)
  have cmake || packages+=(cmake)
  have ninja || packages+=(ninja-build)
  have mvn || packages+=(maven)
  apt_install "${packages[@]}"
}

# The tests run on PoCL and under Oclgrind, whatever other drivers there are.
need_test_tools() {
  need_build_tools
  apt_install libgtest-dev libgmock-dev libclblast-dev ocl-icd-libopencl1 pocl-opencl-icd oclgrind
}

# PoCL runs OpenCL on the processor, so that a machine without a driver has a device to show.
need_driver() {
  if [ -z "${OCL_ICD_FILENAMES:-}${OCL_ICD_VENDORS:-}" ] && ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; then
    say "No OpenCL driver is registered, so PoCL will be the device"
    apt_install ocl-icd-libopencl1 pocl-opencl-icd
  fi
}

# Prints a clang++ that has libFuzzer. Before version 15 it cannot compile the ranges of GCC's library.
clang_with_libfuzzer() {
  local compiler
  for compiler in clang++-{22..15}; do
    if have "$compiler" && compgen -G "$("$compiler" --print-resource-dir)/lib/*/libclang_rt.fuzzer*" >/dev/null; then
      printf '%s\n' "$compiler"
      return
    fi
  done
  [ -z "${1:-}" ] || die "the fuzzer needs clang 15 or later, with its runtime libraries"
  # The default clang of these two is 14.
  if grep -qxE 'VERSION_ID="(12|22.04)"' /etc/os-release; then
    apt_install clang-15
  else
    apt_install clang libclang-rt-dev
  fi
  clang_with_libfuzzer again
}
