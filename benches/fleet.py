#!/usr/bin/env python3
"""What scopes cost a hook call, and the time and memory of `stats` and `report` over a fleet's logs.

The hook's users take turns call by call, so a busy machine weighs on all alike.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import Argv, Home, bash

SAMPLE = Path(__file__).resolve().parent.parent / "tests/fixtures/fleet-1/decisions.jsonl"
MACHINES = 500
RULE = '[[rule]]\nid = "keep-data"\neffect = "change"\npath = "data/**"\nmessage = "Keep it."\n'
CONDITION = '{ user = "*", host = "*", ci = false, expires = 2999-01-01, repository = "git.example/*" }'
CONFIGS = {
    "no scope": RULE,
    "on a rule": f"{RULE}when = {CONDITION}\n",
    "on an entry": f"policy.rules.when = {CONDITION}\n{RULE}",
}
WARM_UP = 10
# The most that ten times the records may multiply the peak memory by.
MEMORY_TARGET = 2.0


def scopes(binary: Path, folder: Path, rounds: int) -> None:
    homes = [Home(folder / str(n), cache=folder / "cache") for n in range(len(CONFIGS))]
    for home, config in zip(homes, CONFIGS.values(), strict=True):
        home.run(["git", "init", "-q"])
        home.run(["git", "remote", "add", "origin", "git@git.example:corp/app.git"])
        home.configure(config)
        home.run([binary, "check"])
        if "rules/keep-data" not in home.time([binary, "hook"], bash("touch data/a"), "probe").said:
            raise SystemExit("the rule is not enforced, so there is nothing worth timing")
    costs: list[list[float]] = [[] for _ in homes]
    for number in range(WARM_UP + rounds):
        for turn in (step % len(homes) for step in range(number, number + len(homes))):
            call = bash(f"sort src/part{number}.txt > out{number}.txt")
            costs[turn].append(homes[turn].time_silent([binary, "hook"], call).cpu_ms)
    medians = [statistics.median(own[WARM_UP:]) for own in costs]
    print(f"{'condition':<12} {'CPU ms':>7} {'ratio':>6}")
    for name, median in zip(CONFIGS, medians, strict=True):
        print(f"{name:<12} {median:7.2f} {median / medians[0]:6.2f}")


def write_logs(folder: Path, records: int) -> None:
    """A file for each machine. One call in ten is notable, and every third ask is approved."""
    samples, chance = [json.loads(line) for line in SAMPLE.read_text().splitlines()], random.Random(1)
    folder.mkdir()
    for machine in range(MACHINES):
        with (folder / f"{machine}.jsonl").open("w") as file:
            for record in chance.choices(samples, weights=[27, 1, 1, 1], k=records // MACHINES):
                own = {"decision_id": f"{chance.getrandbits(32):08x}", "time": record["time"], "format": 1}
                place = {"host": f"laptop-{machine}", "root": f"/home/dev{machine}/project{chance.randrange(10)}"}
                print(json.dumps(record | own | place), file=file)
                if record["decision"] == "ask" and chance.randrange(3) == 0:
                    print(json.dumps(own | {"answer": "approved"}), file=file)


def measure(argv: Argv, home: Path) -> tuple[float, float]:
    """Seconds of CPU time, and the most MiB that were resident at any look."""
    process = subprocess.Popen(argv, env={"HOME": str(home)}, stdout=subprocess.DEVNULL)
    peak = 0
    # The kernel's own figure for a child starts from this interpreter's size.
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
        time.sleep(0.005)
    _, process.returncode, usage = ended
    if process.returncode:
        raise SystemExit(f"{argv} ended with wait status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, peak / 1024


def logs(binary: Path, folder: Path, records: int) -> None:
    counts = [records // 10, records]
    for count in counts:
        write_logs(folder / str(count), count)
    print(f"{'command':<8} {'records':>9} {'CPU s':>6} {'MiB':>6}")
    for command in (["stats"], ["report", "-o", "-"]):
        costs = [measure([binary, *command, folder / str(count)], folder) for count in counts]
        for count, (seconds, memory) in zip(counts, costs, strict=True):
            print(f"{command[0]:<8} {count:>9} {seconds:6.1f} {memory:6.1f}")
        if costs[1][1] / costs[0][1] > MEMORY_TARGET:
            raise SystemExit(f"the memory of {command[0]} grows with the records")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of hookrein")
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--records", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scopes(arguments.binary.resolve(), Path(folder).resolve(), arguments.rounds)
        logs(arguments.binary.resolve(), Path(folder).resolve(), arguments.records)


if __name__ == "__main__":
    main()
