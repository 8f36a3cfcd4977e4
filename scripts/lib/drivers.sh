# shellcheck shell=bash disable=SC2034,SC2154 # The caller sets $work, and reads what these set.
# OpenCL drivers that are unpacked beside the system's. Each function makes one of them the only driver of this shell.
# It sets $java to a JVM that can load the driver, and $platform_name to words that only this driver reports.
# It may set $unfit_tests to a pattern that leaves out tests.

# Takes the package and its version.
use_conda_driver() {
  local prefix
  prefix=$(conda_tool "$1" "$2")
  # A JVM has the system's C++ library loaded already, and these drivers need a newer one.
  export LD_PRELOAD=$prefix/lib/libstdc++.so.6 OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors
  java=$JAVA_HOME/bin/java
}

use_intel() {
  use_conda_driver intel-opencl-rt 2026.2.0
  platform_name='Intel(R) OpenCL'
}

use_pocl() {
  use_conda_driver pocl-cpu 7.1
  platform_name='PoCL 7.1'
}

# Mesa 25 comes from Debian 13. It needs that release's C library, so the JVM starts through that release's loader.
use_rusticl() {
  local debian libraries
  debian=$(debian_folder rusticl trixie amd64 mesa-opencl-icd)
  libraries=$debian/usr/lib/x86_64-linux-gnu
  mkdir "$work/rusticl"
  # The driver looks for Clang's headers in ../lib/clang, as seen from Clang's library.
  ln -sfT . "$debian/usr/lib/lib"
  # The driver has the path of its built-in functions compiled in. A copy gets another path, which may be no longer.
  ln -s "$debian/usr/lib/clc/spirv64-mesa3d-.spv" "$work/clc"
  CLC=$work/clc perl -0777 -pe 's{/usr/lib/clc/spirv64-mesa3d-\.spv}{pack "a" . length $&, $ENV{CLC}}ge' \
    "$libraries/libRusticlOpenCL.so.1" >"$work/rusticl/libRusticlOpenCL.so.1"
  echo "$work/rusticl/libRusticlOpenCL.so.1" >"$work/rusticl/rusticl.icd"
  wrap_jdk "$JAVA_HOME" "$work/rusticl/jdk" "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries"
  # Kernlift keeps floats from llvmpipe, which flushes tiny ones to zero, unless the device is named.
  export OCL_ICD_VENDORS=$work/rusticl RUSTICL_ENABLE=llvmpipe KERNLIFT_DEVICE=llvmpipe
  # It has neither doubles nor 64-bit atomics, and one test needs the tiny floats.
  export TEST_DEVICE_LACKS='KL15[01]'
  unfit_tests='!MathAccuracyTest#floats'
  # One test's kernel has no rivals to time there, and one starts a runtime that lacks this dynamic linker.
  unfit_tests+=',!AutotuningTest#rivals*,!RecordingTest#aRuntimeWithout*'
  java=$work/rusticl/jdk/bin/java
  platform_name=rusticl
}
