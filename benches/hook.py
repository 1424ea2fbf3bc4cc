#!/usr/bin/env python3
"""The whole process's cost for one hook call, as a multiple of /bin/true timed in the same rounds.

Every program takes its turn in each round, so a busy machine weighs on all alike. Each has its own home, with the
default chain, a lock, and sessions that grow by a call and its result in each round. Peak memory needs GNU time.
"""

import argparse
import random
import shlex
import statistics
import string
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import AFTER, END_OF_TURN, TRUE, Argv, Call, Home, bash

MEGABYTES = [1, 100]
LINKS = 20
AFTER_TIMED = ["shell", "checkpoint"]

# 40 other targets, and 40 other functions, make each file as long as a real project's.
MAKEFILE = "PYTHON ?= python3\ntest: lint\n\t$(PYTHON) -m pytest $(ARGS)\nlint:\n\tmypy .\n" + "".join(
    f".PHONY: job{n}\njob{n}: lint ## Job {n}\n\t$(PYTHON) jobs.py --number {n} > out/{n}.txt\n" for n in range(40)
)
PROGRAM = (
    "import argparse, json\n"
    + "".join(
        f"def step{n}(rows):\n    kept = [r for r in rows if r['size'] > {n}]\n"
        f"    print(f'step {n} keeps {{len(kept)}} rows')\n    return sorted(kept, key=lambda r: r['name'])\n"
        for n in range(40)
    )
    + "parser = argparse.ArgumentParser()\nparser.add_argument('--rows')\nargs = parser.parse_args()\n"
    + "rows = json.load(open('rows.json'))\n"
    + "".join(f"rows = step{n}(rows)\n" for n in range(40))
)


def calls(home: Home, number: int) -> dict[str, Call]:
    app = str(home.root / "app.py")
    return {
        "read": Call("Read", {"file_path": app, "offset": number}),
        "edit": Call("Edit", {"file_path": app, "old_string": "total = 1", "new_string": f"total = {number + 2}"}),
        "shell": bash(f"git diff HEAD~{number} --stat | tail -3 && ls tests"),
        "PowerShell": Call("PowerShell", {"command": f"git diff HEAD~{number} --stat | select -Last 3 && ls tests"}),
        "make": bash(f"make test ARGS=-k{number}"),
        "program file": bash(f"python3 report.py --rows {number}"),
        "checkpoint": bash(f"some-generator --seed {number}"),
        "upload": bash(f"curl --data done https://ci-{number}.example.net/status"),
        "known link": Call("WebFetch", {"url": f"https://notes.example.net/{number % LINKS}", "prompt": f"{number}"}),
    }


def fill(home: Home, session: str, megabytes: int) -> None:
    """Results of 5 kB, all different. One in four is a web page with a link."""
    chance = random.Random(megabytes)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 10))) for _ in range(30_000)]
    with home.transcript(session).open("w") as transcript:
        size = number = 0
        while size < megabytes * 1e6:
            home.calls += 1
            number += 1
            call, result = bash(f"rg name_{number}"), " ".join(chance.choices(words, k=700))
            if number % 4 == 0:
                call = Call("WebFetch", {"url": f"https://manual.example.net/{number}", "prompt": "Read it"})
                result += f"\nMore at https://notes.example.net/{number // 4 - 1}"
            size += transcript.write(home.rows(session, call, result))


def prepare(home: Home, hookrein: Path | None) -> None:
    home.write("app.py", "total = 1\n")
    home.write("Makefile", MAKEFILE)
    home.write("report.py", PROGRAM)
    home.write("tests/test_app.py", "assert total\n")
    if hookrein:
        home.run([hookrein, "prereg", "freeze", "tests"])
        home.run([hookrein, "check"])
        if "prereg/" not in home.time([hookrein, "hook"], bash("rm -r tests"), "probe").said:
            raise SystemExit(f"{hookrein} let a frozen file be deleted, so there is nothing worth timing")
    for size in MEGABYTES:
        fill(home, f"{size} MB", size)


def peak_mb(home: Home, hook: Argv, session: str) -> float:
    report = home.folder / "peak"
    home.time(["/usr/bin/time", "-f", "%M", "-o", report, *hook], calls(home, 10**6)["upload"], session)
    return int(report.read_text()) / 1024


def uncompiled_ms(home: Home, hook: Argv) -> float:
    """The CPU time of a call with a cache that cannot be written, and so of the first call after an upgrade."""
    usual = home.env["XDG_CACHE_HOME"]
    home.env["XDG_CACHE_HOME"] = str(home.write("~/no-folder", ""))
    costs = [home.time(hook, bash(f"ls {number}"), "uncompiled").cpu_ms for number in range(3)]
    home.env["XDG_CACHE_HOME"] = usual
    return statistics.median(costs)


def measure(programs: list[tuple[Home, Argv]], rounds: int) -> None:
    floor: list[float] = []
    times: dict[str, dict[Home, list[float]]] = defaultdict(lambda: defaultdict(list))
    longest = f"{MEGABYTES[-1]} MB"
    for home, hook in programs:
        home.transcript("copy").write_text(home.transcript(longest).read_text().replace(f'"{longest}"', '"copy"'))
        for size in MEGABYTES:
            first = home.time_silent(hook, calls(home, rounds)["upload"], f"{size} MB")
            times[f"first call, {size} MB"][home].append(first.wall_ms)
    for number in range(rounds):
        for session in (f"{size} MB" for size in MEGABYTES):
            for home, hook in programs:
                for name, call in calls(home, number).items():
                    floor.append(home.time(TRUE).wall_ms)
                    times[f"{name}, {session}"][home].append(home.time_silent(hook, call, session).wall_ms)
                    if name in AFTER_TIMED:
                        after = home.time_silent(hook, call, session, AFTER)
                        times[f"after {name}, {session}"][home].append(after.wall_ms)
                    with home.transcript(session).open("a") as transcript:
                        transcript.write(home.rows(session, call, f"{name} gave {'z' * number}\n" * 40))
                end = home.time_silent(hook, None, session, END_OF_TURN)
                times[f"end of turn, {session}"][home].append(end.wall_ms)

    unit = statistics.median(floor)
    print(f"/bin/true: {unit:.2f} ms")
    for column, (_, hook) in enumerate(programs, 1):
        print(f"{column}: {shlex.join(map(str, hook))}")
    print(" " * 28 + "".join(f"{column:>10}" for column in range(1, len(programs) + 1)))
    for name, by_home in times.items():
        print(f"{name:28}" + "".join(f"{statistics.median(own) / unit:9.1f}x" for own in by_home.values()))
    for name, session in [("MB at peak, first call", "copy"), ("MB at peak, warm", longest)]:
        print(f"{name:28}" + "".join(f"{peak_mb(home, hook, session):10.1f}" for home, hook in programs))
    print(f"{'CPU ms, uncompiled':28}" + "".join(f"{uncompiled_ms(home, hook):10.0f}" for home, hook in programs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hookrein", type=Path, nargs="+", help="release builds")
    parser.add_argument("--peer", action="append", default=[], help="another guard's whole hook command")
    parser.add_argument("--rounds", type=int, default=40)
    args = parser.parse_args()
    builds = [build.resolve() for build in args.hookrein]
    hooks: list[Argv] = [*([build, "hook"] for build in builds), *map(shlex.split, args.peer)]
    with tempfile.TemporaryDirectory() as scratch:
        homes = [Home(Path(scratch).resolve() / str(number)) for number in range(len(hooks))]
        for home, build in zip(homes, [*builds, *(None for _ in args.peer)], strict=True):
            prepare(home, build)
        measure(list(zip(homes, hooks, strict=True)), args.rounds)


if __name__ == "__main__":
    main()
