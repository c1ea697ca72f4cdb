"""Feeds every valid conformance and workload module, with SPIRV-Tools' text and words for it, to a checker."""

from __future__ import annotations

import ctypes as c
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

sys.path.insert(0, "../shared/tools")
from spirv_kit import ENVS, Case, Library, conformance_cases, workloads

# spirv-dis' defaults: SPV_BINARY_TO_TEXT_OPTION_INDENT and _FRIENDLY_NAMES.
TEXT_OPTIONS = 1 << 3 | 1 << 6
BATCH = 64


class Buffer(c.Structure):
    """Both spv_text_t and spv_binary_t."""

    _fields_ = [("start", c.c_void_p), ("length", c.c_size_t)]


def text_and_words(library: c.CDLL, module: bytes) -> tuple[bytes, bytes]:
    """What spirv-dis makes of the module, and spirv-as of that; empty where one refuses."""
    context = c.c_void_p(library.spvContextCreate(ENVS.index("spv1.6")))
    text, words, ignored = c.POINTER(Buffer)(), c.POINTER(Buffer)(), c.c_void_p()
    length = c.c_size_t(len(module) // 4)
    if library.spvBinaryToText(context, module, length, TEXT_OPTIONS, c.byref(text), c.byref(ignored)) == 0:
        library.spvTextToBinary(context, c.c_void_p(text[0].start), c.c_size_t(text[0].length), c.byref(words), c.byref(ignored))
    found = (
        c.string_at(text[0].start, text[0].length) if text else b"",
        c.string_at(words[0].start, 4 * words[0].length) if words else b"",
    )
    library.spvTextDestroy(text)
    library.spvBinaryDestroy(words)
    library.spvDiagnosticDestroy(ignored)
    library.spvContextDestroy(context)
    return found


def main() -> int:
    library = Library().lib
    cases = conformance_cases() + [case for members in workloads().values() for case in members]
    valid = [case for case in cases if case.expected and case.expected.valid]

    def record(case: Case) -> bytes:
        fields = [f"{case.family}/{case.name}".encode(), case.binary, *text_and_words(library, case.binary)]
        return b"".join(len(field).to_bytes(4, "little") + field for field in fields)

    with subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE) as checker, ThreadPoolExecutor(2) as threads:
        assert checker.stdin
        for start in range(0, len(valid), BATCH):
            checker.stdin.writelines(threads.map(record, valid[start : start + BATCH]))
    return checker.returncode


if __name__ == "__main__":
    sys.exit(main())
