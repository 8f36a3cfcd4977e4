#!/bin/sh
# Spark's discovery script for the resource "gpu". It needs the sample built, as run.sh leaves it.
here=$(dirname "$0")
exec java --enable-native-access=ALL-UNNAMED -cp "$here/target/spark-1.jar:$here/target/spark-home/jars/*" cluster.Gpus
