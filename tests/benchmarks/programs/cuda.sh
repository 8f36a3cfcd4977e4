#!/bin/sh
# Usage: cuda.sh PROGRAM SIZE
# Compiles programs.cu for this machine's GPU, once, and runs it.
set -e
cd "$(dirname "$0")"
[ -x programs-cuda ] || nvcc -O3 -std=c++17 -arch=native --extended-lambda programs.cu -o programs-cuda
exec ./programs-cuda "$@"
