#!/usr/bin/env bash
# Usage: samples/llm/compare.sh [gpu|cpu] [TOKENS]
# Measures the sample and eager PyTorch on one device, with random weights. It downloads nothing, and needs the sample's
# jar (mvn package) and a Python that has torch, which PYTHON may name.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
device=${1:-gpu} tokens=${2:-128}
case $device in
  gpu) torch_device=cuda ;;
  cpu) torch_device=cpu ;;
  *) sed -n '2,4s/^# //p' "$0" >&2 && exit 2 ;;
esac
java -Dkernlift.device="$device" -Dkernlift.fallback=none -jar "$here/target/llm.jar" --random --tokens "$tokens" 2>&1
"${PYTHON:-python3}" "$here/peer.py" --device "$torch_device" --tokens "$tokens"
