#!/usr/bin/env python3
"""What a lock adds to a hook call: the same calls in projects with no lock, a small one and a large one.

The projects take turns call by call, so a busy machine weighs on all alike. Each figure is the whole process's CPU
time, as a ratio to the project with no lock.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from harness import Argv, Call, Home, bash

# The most that a call may cost with the large lock, as a ratio of means. A gated call checks every file.
TARGETS = {"read": 1.15, "shell": 2.0}
GATES = "settings = { gates = [{ command = 'python analyze.py' }] }"
SMALL_LOCK = 20
FILES_PER_FOLDER = 100
WARM_UP = 5


def project(binary: Path, folder: Path, frozen: int, one_by_one: bool) -> Home:
    home = Home(folder / str(frozen), folder / "cache")
    for number in range(frozen):
        home.write(f"tests/group_{number // FILES_PER_FOLDER}/test_{number}.py", f"assert total({number})\n")
    if frozen:
        paths = sorted(home.root.glob("tests/*/*.py")) if one_by_one else [Path("tests")]
        home.run([binary, "prereg", "freeze", *paths])
        home.run([binary, "prereg", "check"])
    return home


def next_call(home: Home, kind: str) -> Call:
    if kind == "read":
        return Call("Read", {"file_path": str(home.root / f"src/part_{home.calls}.py")})
    return bash(f"python analyze.py {home.calls}" if kind == "gated" else f"grep -n total{home.calls} app.py | head")


def measure(hook: Argv, homes: list[Home], kind: str, runs: int) -> list[list[float]]:
    times: list[list[float]] = [[] for _ in homes]
    for _ in range(WARM_UP + runs):
        for home, own in zip(homes, times, strict=True):
            gate_is_shut = kind == "gated" and home is homes[0]
            time = home.time if gate_is_shut else home.time_silent
            own.append(time(hook, next_call(home, kind), kind).cpu_ms)
    return [own[WARM_UP:] for own in times]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of hookrein")
    parser.add_argument("--files", type=int, default=5000, help="files in the large lock")
    parser.add_argument("--one-by-one", action="store_true", help="freeze each file by name, not the folder")
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--policy", type=Path, help="a prereg component to use instead of the built-in")
    args = parser.parse_args()
    binary = args.binary.resolve()
    hook: Argv = [binary, "hook"]
    source = f"source = {json.dumps(str(args.policy.resolve()))}" if args.policy else ""
    sizes, missed = [0, SMALL_LOCK, args.files], False
    with tempfile.TemporaryDirectory() as folder:
        homes = [project(binary, Path(folder).resolve(), size, args.one_by_one) for size in sizes]
        print("call   frozen  median ms   median    mean  99th percentile")
        for kind in ["read", "shell", "gated"]:
            # With a gate set, the policy also starts in the project with no lock, which would flatter the ratios.
            for home in homes:
                home.configure(f"[policy.prereg]\n{source}\n{GATES if kind == 'gated' else ''}\n")
            times = measure(hook, homes, kind, args.runs // 10 if kind == "gated" else args.runs)
            for size, own in zip(sizes, times, strict=True):
                median = statistics.median(own) / statistics.median(times[0])
                mean = statistics.mean(own) / statistics.mean(times[0])
                tail = statistics.quantiles(own, n=100, method="inclusive")[-1] / statistics.median(times[0])
                print(f"{kind:6} {size:6} {statistics.median(own):10.2f} {median:7.2f}x {mean:6.2f}x {tail:15.2f}x")
                missed |= size == args.files and mean > TARGETS.get(kind, float("inf"))

        large = homes[-1]
        large.write("tests/group_0/test_0.py", "pass\n")
        answers = (large.time(hook, next_call(large, "shell")).said for _ in range(args.files))
        noticed = next((count for count, said in enumerate(answers, 1) if "prereg/drift" in said), None)
        print(f"a change to one of {args.files} files was noticed after {noticed} shell calls")
    return int(missed or noticed is None)


if __name__ == "__main__":
    sys.exit(main())
