#!/usr/bin/env bash
# Usage: tests/gradle/run.sh [GRADLE]
# Takes a new project with the Gradle plugin through the states that a user meets. Needs build/kernlift.jar.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
gradle=${1:-gradle}
scratch=$(mktemp -d)
project="$scratch/a project"
# shellcheck source=scripts/lib/gradle.sh
source "$root/scripts/lib/gradle.sh"
trap 'rm -rf "$scratch"' EXIT
if [ -z "${GRADLE_USER_HOME:-}" ]; then
  start_gradle_home
  trap 'stop_gradle_home "$gradle"; rm -rf "$scratch"' EXIT
fi

# Runs `gradle check`, which must end as the first argument says and print each of the others.
expect() {
  local wanted=$1 outcome=passes text
  shift
  "$gradle" --project-dir "$project" --offline --console=plain --configuration-cache --warning-mode=fail check \
    >"$scratch/log" 2>&1 || outcome=fails
  for text; do
    if [ "$outcome" != "$wanted" ] || ! grep -qF -- "$text" "$scratch/log"; then
      cat "$scratch/log"
      echo "Expected a build that $wanted and prints: $text" >&2
      exit 1
    fi
  done
}

write_kernel() {
  cat >"$project/src/main/java/app/$1.java" <<END
package app;
class $1 extends com.aparapi.Kernel {
    int[] out;
    java.util.function.IntSupplier source;
    public void run() { $2 }
}
END
}

mkdir -p "$project/src/main/java/app"
cp "$root/build/kernlift.jar" "$project"
echo "pluginManagement { includeBuild '$root/gradle' }" >"$project/settings.gradle"
echo 'plugins { id "dev.kernlift" }' >"$project/build.gradle"
expect passes ':checkKernels NO-SOURCE'

echo 'package app; class Plain {}' >"$project/src/main/java/app/Plain.java"
expect fails 'Add dev.kernlift:kernlift to the project'

echo 'dependencies { implementation files("kernlift.jar") }' >>"$project/build.gradle"
write_kernel Open 'out[0] = source.getAsInt();'
expect passes 'Open.java:5: note[KL309]' 'Checked 1 kernel: no errors'
expect passes ':checkKernels UP-TO-DATE'

write_kernel Talker 'System.out.write(out[0]);'
expect fails "$project/src/main/java/app/Talker.java:5: error[KL104]" ':checkKernels FAILED'

echo 'checkKernels { excludes = ["app.Talker"] }' >>"$project/build.gradle"
expect passes 'Checked 1 kernel: no errors'
