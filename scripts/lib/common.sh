# shellcheck shell=bash
# Sourced by every script: moves to the repository's root and provides the installers.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$root"
tools=${XDG_CACHE_HOME:-$HOME/.cache}/kernlift-tools

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

processors() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# Prints the comment at the top of the calling script, and stops, if that is what the argument asks for.
offer_help() {
  case ${1:-} in -h | --help)
    awk 'NR > 1 { if (!/^#/) exit; print substr($0, 3) }' "$root/scripts/${0##*/}"
    exit 0
    ;;
  esac
}

# Runs a command and shows its output only if it fails.
quietly() {
  local log status=0
  log=$(mktemp)
  "$@" >"$log" 2>&1 || status=$?
  [ "$status" -eq 0 ] || cat "$log" >&2
  rm -f "$log"
  return "$status"
}

maven() { mvn --batch-mode --no-transfer-progress -Dstyle.color=never "$@"; }

# Copies the run-time dependencies of a POM into a folder, unless that was done for the same POM.
fetch_jars() {
  local pom=$1 folder=$2
  cmp -s "$pom" "$folder/fetched.xml" && return
  say "Fetching the dependencies of $pom"
  rm -rf "$folder"
  quietly maven -f "$pom" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$folder" || return
  cp "$pom" "$folder/fetched.xml"
}

# Configures an optimised CMake build in the given folder. Further arguments go to CMake.
configure() {
  local folder=$1
  shift
  # CMake stops at a build folder that has moved along with the repository.
  grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt" || rm -rf "$folder"
  quietly cmake -S . -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Release "$@"
}

# Prints the URL of an absolute path.
file_url() { perl -e '($_ = shift) =~ s/[^\w\/.:-]/sprintf "%%%02X", ord $&/ge; print m{^/} ? "file://$_" : "file:///$_"' "$1"; }

# Prints the absolute path of a file that the user named from the given folder.
existing_file() {
  (cd "$1" && [ -f "$2" ] && realpath -- "$2") || die "there is no file '$2'"
}

# Starts a folder that runs anywhere: the given jar, or else a new build, and a run.sh that calls the given class.
# The caller compiles that class into the folder's classes/.
start_tool_folder() {
  local folder=$1 jar=$2 class=$3
  need_build_tools
  need_driver
  [ -n "$jar" ] || scripts/build
  rm -rf "$folder"
  mkdir -p "$folder"
  cp "${jar:-build/kernlift.jar}" "$folder/kernlift.jar"
  cat >"$folder/run.sh" <<END
#!/bin/sh
here=\$(cd "\$(dirname "\$0")" && pwd)
PATH=\$here/jre/bin:\$PATH
exec java -Dtool.folder="\$here" -cp "\$here/classes:\$here/kernlift.jar" $class "\$@"
END
  chmod +x "$folder/run.sh"
}

# Gives such a folder a small Java runtime, with any further modules that are named.
add_runtime() {
  local folder=$1 IFS=,
  shift
  local modules=(java.base java.logging java.management jdk.unsupported "$@")
  jlink --add-modules "${modules[*]}" --strip-java-debug-attributes --no-header-files --no-man-pages \
    --output "$folder/jre"
  # Every JDK comes with this archive, and start-up times are not comparable without it.
  quietly "$folder/jre/bin/java" -Xshare:dump
  say "Prepared $folder: call its run.sh wherever it is copied to"
}

# shellcheck source=scripts/lib/install.sh
source scripts/lib/install.sh
# shellcheck source=scripts/lib/cross.sh
source scripts/lib/cross.sh
# shellcheck source=scripts/lib/debian.sh
source scripts/lib/debian.sh
# shellcheck source=scripts/lib/linkage.sh
source scripts/lib/linkage.sh
