#!/usr/bin/env bash
# Compiled effects compute the right values on lavapipe, Mesa's Vulkan driver for the CPU.
set -euo pipefail
if ! compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null; then
    as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        mesa-vulkan-drivers libvulkan1 >/dev/null
fi
VK_ICD_FILENAMES=$(compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' | paste -sd:) \
    cargo test --locked --package shadevet-fx --test execution -- --ignored
