#!/usr/bin/env python3
"""Fills the SPIR-V targets' corpora with the project's shaders and every rule's examples.

Run it from the project's root: fuzz/seed-spirv.py target/release/shadevet
"""

import json
import subprocess
import sys
from pathlib import Path


def main(program: str) -> None:
    listed = subprocess.run([program, "rules", "--language", "spirv", "--format", "json"], capture_output=True, check=True)
    texts = [rule[side].encode() for rule in map(json.loads, listed.stdout.splitlines()) for side in ("wrong", "right")]
    texts += [path.read_bytes() for path in sorted(Path("examples/spirv").glob("*.spvasm"))]
    for number, text in enumerate(texts):
        module = subprocess.run([program, "as", "-", "-o", "-"], input=text, capture_output=True).stdout or text
        for target, seed in [("validate", module), ("disassemble", module), ("assemble", text)]:
            folder = Path("fuzz/corpus", f"spirv_{target}")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
