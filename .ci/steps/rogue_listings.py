"""Compares `shadevet dis` with Mesa's own listing of each program, group by group."""

from __future__ import annotations

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

GROUP = re.compile(r"\s*(\d+): (.*?)\{(.*)\}([.\w]*)(?: /\* to (\d+) \*/)?$")
OPERATION = re.compile(r"(\w+): ([^ ;]+) ?([^;]*);")
PORT = re.compile(r"\b([sw]\d) = ([^ ,]+)")
REGISTER = re.compile(r"\b(?:r|cf|sh|drc)\d[^ ,]*")
MODIFIED_SLOT = re.compile(r"\bs\d(?:\.\w+)+")


@dataclass
class Group:
    """What both listings must agree on."""

    condition: str
    flags: set[str]
    repeat: list[str]
    operations: list[tuple[str, str, set[str], list[str]]]
    ports: dict[str, str]
    target: int | None


def operation(phase: str, mnemonic: str, operands: str) -> tuple[str, str, set[str], list[str]]:
    name, *suffixes = mnemonic.split(".")
    # `br.next` is Mesa's name for a branch to the next group; the target is compared instead.
    return phase, name, set(suffixes) - {"next"}, REGISTER.findall(operands) + MODIFIED_SLOT.findall(operands)


def ports(body: str) -> dict[str, str]:
    # An unused slot is encoded as sc0, and Mesa prints a meaningless bound after an index register.
    found = {port: re.sub(r"(idx\d)\.\.\d+", r"\1", value) for port, value in PORT.findall(body) if value != "sc0"}
    # Mesa shows a store's address together with the data that its own IR keeps after it.
    if " st." in body:
        found["s3"] = found["s3"].split("..")[0]
    return found


def groups(listing: str) -> list[Group]:
    found: list[Group] = []
    blocks: dict[str, int] = {}
    named_targets: list[tuple[Group, str]] = []
    for line in listing.splitlines():
        if block := re.match(r"\s*block (B\d+):", line):
            blocks[block[1]] = len(found)
        elif match := GROUP.match(line):
            _, condition, body, flags, target = match.groups()
            operations = [operation(*parts) for parts in OPERATION.findall(body)]
            # Mesa does not show the end flag of a `nop`.
            flags = flags.replace(".end", "") if "ctrl: nop" in body else flags
            repeat = re.findall(r"repeat (\d)", body)
            group = Group(condition.strip(), set(flags.split(".")), repeat, operations, ports(body), None)
            found.append(group)
            if target or "br.next" in body:
                group.target = int(target or len(found))
            elif name := re.search(r"ctrl: br\S* (B\d+)", body):
                named_targets.append((group, name[1]))
    for group, block_name in named_targets:
        group.target = blocks[block_name]
    return found


def main(program: str, folder: str) -> int:
    programs = total = wrong = 0
    for log in sorted(Path(folder).glob("*.txt")):
        code = log.with_suffix(".bin")
        if not code.exists():
            continue
        command = [program, "dis", "--language", "rogue", str(code)]
        ours = groups(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
        for number, (decoded, listed) in enumerate(zip(ours, groups(log.read_text()), strict=True)):
            total += 1
            if decoded != listed:
                wrong += 1
                print(f"{log.name}, group {number}:\n  ours   {decoded}\n  Mesa's {listed}")
        programs += 1
    print(f"{total - wrong} of {total} groups agree, in {programs} programs")
    return int(wrong > 0 or total == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
