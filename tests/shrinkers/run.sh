#!/usr/bin/env bash
# Usage: tests/shrinkers/run.sh
# Shrinks, optimises and obfuscates a program together with each of the jars in build/, by ProGuard and by R8, with no
# rules for Kernlift but those in the jar. The result must print what the program printed before.
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/../../scripts/lib/common.sh"
offer_help "$@"

need_jdk
need_driver
fetch_jars tests/shrinkers/pom.xml "$tools/shrinkers"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# A run that lands in Java by accident fails.
export KERNLIFT_FALLBACK=none
quick=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED)
echo '-keep class app.App { public static void main(java.lang.String[]); }' >"$work/app.pro"

# ProGuard does not look for rules in its input.
shrink_with_proguard() {
  java "${quick[@]}" -cp "$tools/shrinkers/*" proguard.ProGuard -injars "$work/app.jar" -injars "$1" \
    -outjars "$work/small.jar" -libraryjars "$JAVA_HOME/jmods/java.base.jmod(!**.jar;!module-info.class)" \
    -libraryjars "$JAVA_HOME/jmods/java.logging.jmod(!**.jar;!module-info.class)" \
    -allowaccessmodification -repackageclasses -optimizationpasses 2 \
    -include "$work/app.pro" -include "jar:$(file_url "$1")!/META-INF/proguard/kernlift.pro"
}

shrink_with_r8() {
  java "${quick[@]}" -cp "$tools/shrinkers/*" com.android.tools.r8.R8 --release --classfile --no-desugaring \
    --lib "$JAVA_HOME" --pg-conf "$work/app.pro" --output "$work/small.jar" "$work/app.jar" "$1"
}

try() {
  local shrinker=$1 jar=$root/build/$2.jar package=$3
  rm -rf "$work/classes" "$work"/*.jar
  sed "s/com\\.aparapi/$package/" tests/shrinkers/App.java >"$work/App.java"
  javac -J-XX:TieredStopAtLevel=1 --release 11 -cp "$jar" -d "$work/classes" "$work/App.java"
  jar --create --no-manifest --file "$work/app.jar" -C "$work/classes" .
  java "${quick[@]}" -cp "$work/app.jar:$jar" app.App >"$work/expected"
  grep -q '^OpenCLDevice' "$work/expected" || die "the program did not run on a device"
  quietly "shrink_with_$shrinker" "$jar"
  java "${quick[@]}" -cp "$work/small.jar" app.App 2>&1 | diff "$work/expected" - ||
    die "$shrinker changed what the program prints with $2"
  say "$2 with $shrinker"
}

try proguard kernlift com.aparapi
try proguard kernlift-amd com.amd.aparapi
try r8 kernlift com.aparapi
try r8 kernlift-amd com.amd.aparapi
