#!/bin/sh
# Usage: aparapi.sh PROGRAM SIZE
# Runs one of the programs on Aparapi, which needs libjsig where PoCL is installed.
cd "$(dirname "$0")" || exit
LD_PRELOAD=libjsig.so exec java -cp 'classes:aparapi/*' programs.OnAparapi "$@"
