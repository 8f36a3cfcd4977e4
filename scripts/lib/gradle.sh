# shellcheck shell=bash
# Several Gradle builds in a row share one daemon, and the jars that Gradle generates for a plugin's build.

# Gives them a home of their own, so that the daemon is the caller's to stop.
start_gradle_home() {
  GRADLE_USER_HOME=$(mktemp -d)
  export GRADLE_USER_HOME
  echo 'org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' >"$GRADLE_USER_HOME/gradle.properties"
}

# Takes the Gradle executable.
stop_gradle_home() {
  "$1" --stop >/dev/null
  # The daemon goes on writing for a moment after it has agreed to stop.
  rm -rf "$GRADLE_USER_HOME" 2>/dev/null || { sleep 5 && rm -rf "$GRADLE_USER_HOME"; } || true
}
