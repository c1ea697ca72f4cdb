#!/usr/bin/env bash
# Real callers of spirv-val, and real compilers' output, good and broken.
set -euo pipefail
root=$PWD
compilers=${SHADEVET_CACHE:-$HOME/.cache/shadevet}/compilers
[ -x "$compilers/bin/glslc" ] || micromamba create -qy -p "$compilers" -c conda-forge glslang shaderc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir bin
ln -s "$root/target/release/shadevet" bin/shadevet
ln -s shadevet bin/spirv-val
export PATH=$work/bin:$compilers/bin:$PATH

# Runs a command that must exit with 1, and say every one of the texts before the `--`.
fails_saying() {
    local texts=() status=0
    while [ "$1" != -- ]; do texts+=("$1") && shift; done
    "${@:2}" >said 2>&1 || status=$?
    for text in "${texts[@]}"; do
        [ $status = 1 ] && grep -qF -- "$text" said || { cat said; echo "${*:2}: expected exit code 1 and: $text"; exit 1; }
    done
}

cat >shade.frag <<'GLSL'
#version 450
#extension GL_EXT_scalar_block_layout : enable
layout(binding = 0, LAYOUT) uniform Light { float power; vec4 tint; } light;
layout(location = 0) out vec4 colour;
void main() {
    colour = light.tint / (light.power + 1.0);
}
GLSL

for compile in "glslang -V --quiet" "glslang -V --quiet -g" "glslang -V --quiet -gV" "glslang -V --quiet -gVS" \
    "glslc" "glslc -g" "glslc -O"; do
    echo "$compile"
    $compile -DLAYOUT=std140 shade.frag -o good.spv
    [ -z "$(spirv-val --target-env vulkan1.0 good.spv 2>&1)" ]
    shadevet check -q good.spv

    # What a compiler emits for a device feature is broken without that feature.
    $compile -DLAYOUT=scalar shade.frag -o scalar.spv
    fails_saying "error: line " -- spirv-val --target-env vulkan1.0 scalar.spv
    fails_saying --scalar-block-layout -- shadevet check scalar.spv
    spirv-val --target-env vulkan1.0 --scalar-block-layout scalar.spv

    # A miscompilation leads back to its line, as far as the debug information goes.
    shadevet dis good.spv | sed s/OpFAdd/OpIAdd/ | shadevet as - -o broken.spv
    case $compile in
        *-g | *-gVS) fails_saying shade.frag:6 "6 |     colour = light.tint" -- shadevet check broken.spv ;;
        *-gV) fails_saying shade.frag:6 -- shadevet check broken.spv ;;
        *) fails_saying OpIAdd "in function \`main\`" -- shadevet check broken.spv ;;
    esac
done
glslang -V --quiet -x -DLAYOUT=std140 shade.frag -o hex.txt
spirv-val hex.txt

shadevet as "$root/examples/spirv/mistakes.frag.spvasm" -o mistakes.spv
first=$(shadevet check -q --format json mistakes.spv | python3 -c '
import json, sys
print(next(found["instruction"] for found in json.load(sys.stdin)["diagnostics"] if "Float64" in found["message"]))' || true)
cargo run --quiet --locked --manifest-path "$root/.ci/callers/Cargo.toml" -- good.spv mistakes.spv "$first"
