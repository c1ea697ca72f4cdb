#!/usr/bin/env bash
# Every Direct3D vector gets its verdict and instruction count, and every damaged copy a report.
set -euo pipefail
../shared/tools/vector-conformance ../shared/d3d/vectors
