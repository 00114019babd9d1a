#!/bin/sh
# Usage: tests/soak/soak.sh STEP_DIRECTORY
# Runs the soak without the runner, so that its progress shows. Each of its waits has a limit.
set -eu
FILTER=
. tests/support/settings.sh
. tests/support/build.sh

build_shared soak
choose_stage "$1"
out=$out-soak
build_outside
echo "Soaking $source under the mode ${MODE:=default}${SAN:+ with SAN=$SAN}"
exec $launch "$out/soak" soak "$MODE"
