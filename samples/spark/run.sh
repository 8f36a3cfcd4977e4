#!/usr/bin/env bash
# Usage: run.sh [BLOCK_SIZE]
# Builds the sample and runs it on a local cluster: one worker, and an executor process for each of two GPUs.
# Everything listens on the loopback interface only. Kernlift must be in the local Maven repository.
set -euo pipefail
cd "$(dirname "$0")"
mvn --batch-mode --quiet package

# A worker starts its executors from the jars of a Spark installation, which Maven has just laid out.
export SPARK_HOME=$PWD/target/spark-home SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost
# On a machine with no GPU, PoCL then offers two devices to stand in.
export POCL_DEVICES=${POCL_DEVICES:-pthread pthread}
gpus=$(./find-gpus.sh | grep -o '"[0-9]*"' | wc -l) || true
if [ "$gpus" -eq 0 ]; then
  echo "There is no OpenCL device; \`java -jar kernlift.jar doctor\` says why." >&2
  exit 1
fi
executors=$((gpus < 2 ? gpus : 2))

exec java -XX:TieredStopAtLevel=1 --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED \
  -cp "$SPARK_HOME/jars/*" org.apache.spark.deploy.SparkSubmit \
  --master "local-cluster[1,$executors,2048]" --class cluster.Main \
  --conf spark.worker.resource.gpu.amount="$executors" \
  --conf spark.worker.resource.gpu.discoveryScript="$PWD/find-gpus.sh" \
  --conf spark.executor.resource.gpu.amount=1 --conf spark.task.resource.gpu.amount=1 \
  --conf spark.executor.cores=1 --conf spark.cores.max="$executors" \
  --conf spark.scheduler.minRegisteredResourcesRatio=1 --conf spark.scheduler.maxRegisteredResourcesWaitingTime=120s \
  --conf spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 \
  --conf spark.ui.enabled=false --conf spark.log.level=ERROR \
  target/spark-1.jar "$@"
