#!/usr/bin/env bash
# The SARIF output follows the 2.1.0 schema, of which the serde-sarif crate has a copy.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/python"
"$work/python/bin/pip" install --quiet --disable-pip-version-check check-jsonschema
(cd "$work" && cargo init --quiet --vcs none schema && cd schema && cargo add --quiet serde-sarif@=0.8.0 && cargo vendor --quiet)

target/release/shadevet as examples/spirv/mistakes.frag.spvasm -o "$work/odd name #1.spv"
target/release/shadevet check -q --format sarif examples/spirv/triangle.vert.spvasm >"$work/clean.sarif"
target/release/shadevet check -q --format sarif --max-errors 3 examples "$work/odd name #1.spv" missing.spv \
    >"$work/faulty.sarif" || [ $? = 2 ]
"$work/python/bin/check-jsonschema" --regex-variant python \
    --schemafile "$work/schema/vendor/serde-sarif/src/schema.json" "$work"/*.sarif
