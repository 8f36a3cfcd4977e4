#!/usr/bin/env bash
# Runs the benchmarks in the folder that 'scripts/bench --prepare' filled. It needs no JDK and no network.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
java=java
[ ! -x "$here/jre/bin/java" ] || java=$here/jre/bin/java
exec "$java" -cp "$here/classes" runner.Bench "$here" "$@"
