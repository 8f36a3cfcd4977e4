# shellcheck shell=bash disable=SC2154 # The caller sets $work and $jar.
# Compiles the OpenCL C that Kernlift writes for a GPU with AMD's and Intel's compilers, neither of which needs one.

# Each is a name, the class, and what `explain` is to assume. The sizes are those of scripts/bench on a GPU.
# shellcheck disable=SC2016 # The dollars are in the names of classes.
workload_launches=(
  'matmul workloads.Matmul$Worker --range 4096x4096'
  'nbody workloads.NBody$Worker --range 131072 --set position.length=393216 --set force.length=393216'
  'histogram workloads.Histogram$Worker --range 67108864 --set bins.length=256'
  'saxpy workloads.Saxpy$Worker --range 67108864'
  'black-scholes workloads.BlackScholes$Worker --range 33554432'
  'mandelbrot workloads.Mandelbrot$Worker --range 16777216 --set side=4096'
  'heat workloads.Heat$Worker --range 4096x4096 --passes 200 --set grid.length=33554432'
  'gather workloads.Gather$Worker --range 67108864 --set table.length=4194304'
  'sparse workloads.SparseProduct$Worker --range 4194304'
)

# Prints the same for the kernels of the survey, whose sizes are left to `explain`. It would make the local arrays of
# the hand-tiled product as long as the range.
survey_launches() {
  javap "$work"/classes/survey/*.class | sed -nE 's/.*class (survey\.(\S+)) extends com.aparapi.Kernel.*/\2 \1/p' |
    sed '/Groups.5$/s/$/ --group 16x16 --set left.length=256 --set right.length=256/'
}

compile_for_gpus() {
  local name=$1 source=$work/$1.cl libraries=$2/usr/lib/x86_64-linux-gnu
  quietly clang-15 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -cl-std=CL1.2 -O3 \
    --rocm-device-lib-path="$libraries/amdgcn/bitcode" -c "$source" -o "$work/amd.o" ||
    die "AMD's compiler refused $name"
  LD_LIBRARY_PATH=$libraries quietly "$2/usr/bin/ocloc" compile -file "$source" -device skl -options -cl-std=CL1.2 \
    -out_dir "$work/intel" || die "Intel's compiler refused $name"
}

# Compiles the given number of the workloads, or else all of them and the survey.
compile_benchmarks() {
  local debian launches=("${workload_launches[@]:0:${1:-${#workload_launches[@]}}}") launch words
  # Debian 12's libraries for AMD's GPUs are made for this version of Clang.
  apt_install clang-15
  debian=$(debian_folder gpu-compilers bookworm amd64 intel-opencl-icd rocm-device-libs)
  javac -g -d "$work/classes" -cp "$jar" tests/benchmarks/{workloads,survey}/*.java
  [ $# -gt 0 ] || mapfile -t -O ${#launches[@]} launches < <(survey_launches)
  for launch in "${launches[@]}"; do
    read -ra words <<<"$launch"
    java -XX:TieredStopAtLevel=1 -jar "$jar" explain "${words[@]:1}" --class-path "$work/classes" --device none |
      sed '1,/^OpenCL C:$/d' >"$work/${words[0]}.cl" || die "${words[0]} was not translated"
    grep -q '^kernel ' "$work/${words[0]}.cl" || die "explain printed no kernel for ${words[0]}"
    compile_for_gpus "${words[0]}" "$debian"
  done
  say "${#launches[@]} kernels compiled for AMD's gfx1030 and for Intel's Skylake graphics"
}
