# shellcheck shell=bash
# Checks that the product's dependencies point one way.

# Prints, for each #include of the C++ product, the including and the included module, without their endings.
includes() {
  grep -rE '^#include "(native|translator)/' native translator | sed -E 's/\.(cpp|h):#include "/ /; s/\.(h|def)".*//'
}

# Prints the same for each import of one of Kernlift's Java classes from another package.
imports() {
  (cd java/src/main/java && grep -rE '^import (static )?(dev\.kernlift|com\.aparapi)\.' dev com) |
    sed -E 's/\.java:import (static )?/ /; s/\./\//g; s/( [a-z\/]*\/[A-Z][A-Za-z0-9]*).*/\1/'
}

# Reads pairs of paths, and prints their folders, cut to the given depth.
folders() { sed -E 's/\/[^/ ]+( |$)/\1/g' | sed -E "s/(([^/ ]+\/){$(($1 - 1))}[^/ ]+)[^ ]*/\1/g"; }

# Fails with the names in a cycle: of C++ modules, of their folders at any depth, or of internal Java packages.
check_cycles() {
  local depth
  includes | tsort >/dev/null || return
  for depth in 1 2 3 4; do
    includes | folders $depth | tsort >/dev/null || return
  done
  imports | folders 4 | grep -E '^dev/kernlift/internal\S* dev/kernlift/internal' | tsort >/dev/null || return
  # Both APIs rest on the core. Only the tools, and Kernlift's questions about a Kernel, use Aparapi's API.
  ! imports | grep -E '^dev\S* com/|^com\S* dev/kernlift/(Parallel|internal/parallel)' |
    grep -vE '^dev/kernlift/(Kernlift |internal/(check|cli|doctor)/)'
}
