#!/usr/bin/env bash
# spirv-val's verdicts, through the command, the C library and the drop-in; and every planted error, told once.
set -euo pipefail
../shared/tools/spirv-conformance
../shared/tools/spirv-conformance --workloads
../shared/tools/spirv-conformance --library target/release/libshadevet_c.so
../shared/tools/spirv-conformance --drop-in
../shared/tools/spirv-recall
