#!/usr/bin/env python3
"""What a hook call costs when a chain comes from a signed bundle, against the same chain from local files.

The two users take turns call by call, so a busy machine weighs on both alike. A third, with the same local files,
shows the noise. It needs ssh-keygen.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from harness import Cost, Home, bash

BUILTINS = Path(__file__).resolve().parent.parent / "host/builtins"
# Three components, each of which is asked about the timed call.
COMPONENTS = ["rules", "loops", "protect"]
ENTRIES = "".join(f'[policy.team-{name}]\nsource = "{name}.wasm"\n' for name in COMPONENTS) + (
    '[[policy.team-rules.settings.rule]]\nid = "keep-data"\neffect = "change"\npath = "data/**"\nmessage = "Keep it."\n'
)
# The most that the bundle's median CPU time may be, as a ratio to the local files'.
TARGET = 1.05
WARM_UP = 10


def user(binary: Path, folder: Path, *, bundled: bool) -> Home:
    home = Home(folder, cache=folder.parent / "cache")
    if bundled:
        config = home.write("~/team/bundle.toml", f'name = "team"\nserial = 1\nexpires = 2999-01-01\n{ENTRIES}')
    else:
        config = home.write("~/.config/hookrein/config.toml", ENTRIES)
    for name in COMPONENTS:
        shutil.copy(BUILTINS / f"{name}.wasm", config.parent)
    if bundled:
        home.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"])
        home.run([binary, "bundle", "pack", config.parent, "--key", folder / "key", "-o", folder / "team.bundle"])
        home.run([binary, "bundle", "add", folder / "team.bundle", "--signer", folder / "key.pub"])
    home.run([binary, "check"])
    if "team-rules/keep-data" not in home.time([binary, "hook"], bash("touch data/a"), "probe").said:
        raise SystemExit("the team's rule is not enforced, so there is nothing worth timing")
    return home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of hookrein")
    parser.add_argument("--rounds", type=int, default=300)
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    with tempfile.TemporaryDirectory() as folder:
        names = ["local files", "bundle", "local again"]
        homes = [
            user(binary, Path(folder).resolve() / str(n), bundled=name == "bundle") for n, name in enumerate(names)
        ]
        costs: list[list[Cost]] = [[] for _ in homes]
        for number in range(WARM_UP + arguments.rounds):
            # Each goes first as often as the others.
            for turn in range(number, number + len(homes)):
                call = bash(f"sort src/part{number}.txt > out{number}.txt")
                costs[turn % len(homes)].append(homes[turn % len(homes)].time_silent([binary, "hook"], call))
    cpu = [statistics.median(cost.cpu_ms for cost in own[WARM_UP:]) for own in costs]
    wall = [statistics.median(cost.wall_ms for cost in own[WARM_UP:]) for own in costs]
    print(f"{'chain from':<12} {'CPU ms':>7} {'ratio':>6} {'wall ms':>8} {'ratio':>6}")
    for name, own_cpu, own_wall in zip(names, cpu, wall, strict=True):
        print(f"{name:<12} {own_cpu:7.2f} {own_cpu / cpu[0]:6.2f} {own_wall:8.2f} {own_wall / wall[0]:6.2f}")
    if cpu[1] / cpu[0] > TARGET:
        raise SystemExit(f"a bundle costs more than {TARGET} times what local files do")


if __name__ == "__main__":
    main()
