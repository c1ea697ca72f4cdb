#!/usr/bin/env bash
# ReShade's recorded verdicts, codes, lines and folded values on the probes.
set -euo pipefail
python3 ../shared/tools/fx-conformance
