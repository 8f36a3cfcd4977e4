# shellcheck shell=bash disable=SC2154 # common.sh sets $tools.
# Unpacks Debian's packages for another processor, or of another release, and starts programs on them.

# Prints the folder NAME that holds the given packages of a RELEASE and an ARCHITECTURE, with all that they need.
debian_folder() {
  local folder=$tools/$1-$2-$3 release=$2 architecture=$3 link
  shift 3
  if [ "$(cat "$folder/.complete" 2>/dev/null)" != "$*" ]; then
    apt_install mmdebstrap debian-archive-keyring
    say "Unpacking $* of Debian $release for $architecture in $folder"
    rm -rf "$folder"
    mkdir -p "$tools"
    # This variant runs none of the packages' own scripts.
    quietly mmdebstrap --variant=extract --mode=chrootless --skip=check/chrootless,check/qemu \
      --architectures="$architecture" --include="$*" "$release" "$folder" || die "could not unpack $*"
    # An absolute link would lead out of the folder, to this machine's file.
    while IFS= read -r -d '' link; do
      ln -sfT "$folder$(readlink "$link")" "$link"
    done < <(find "$folder" -type l -lname '/*' -print0)
    echo "$*" >"$folder/.complete"
  fi
  printf '%s\n' "$folder"
}

# Writes the script FILE, which runs the command in the remaining arguments with its own arguments appended.
wrap_command() {
  printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${@:2}")" >"$1"
  chmod +x "$1"
}

# Makes FOLDER look like the JDK in HOME, but its `java` starts through the command in the remaining arguments, such as
# an emulator. So do the JVMs that a program starts, since they come from its java.home.
wrap_jdk() {
  local home=$1 folder=$2
  shift 2
  rm -rf "$folder"
  mkdir -p "$folder/bin"
  ln -s -t "$folder" "$home"/{conf,lib,release}
  # The usual way to start a process goes through a helper program, which would need the same command.
  wrap_command "$folder/bin/java" "$@" "$home/bin/java" -Djava.home="$folder" -Djdk.lang.Process.launchMechanism=fork
}
