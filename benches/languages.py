#!/usr/bin/env python3
"""Each language's component: its size, its compile time, and what it adds to a warm hook call.

The policies are the scaffolds and the C example. What one adds is the median, over rounds, of a whole `hookrein hook`
process with it less one with only the default policies, as a multiple of /bin/true timed in the same rounds.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import TRUE, Argv, Home, bash

LANGUAGES = ["rust", "c", "python", "js"]
CHECKOUT = Path(__file__).resolve().parent.parent


def build(hookrein: Path, folder: Path, language: str) -> Path:
    project = folder / language
    if not (project / "policy.wasm").exists():
        if language == "c":
            shutil.copytree(CHECKOUT / "policies/examples/no-sudo", project, dirs_exist_ok=True)
            path = f"{hookrein.parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run([project / "build.sh", CHECKOUT / "wit"], check=True, env={**os.environ, "PATH": path})
        else:
            if not project.exists():
                subprocess.run([hookrein, "new", project, "--lang", language], check=True, stdout=subprocess.DEVNULL)
            subprocess.run([hookrein, "build", project], check=True)
    return project / "policy.wasm"


def measure(hookrein: Path, components: dict[str, Path], scratch: Path, rounds: int) -> None:
    hook: Argv = [hookrein, "hook"]
    homes = {name: Home(scratch / name, scratch / "cache") for name in ["defaults", *components]}
    homes["defaults"].time_silent(hook)
    compiles = {}
    for language, component in components.items():
        compiles[language] = homes[language].time([hookrein, "inspect", component])
        homes[language].run([hookrein, "add", component, "--name", "measured"])
        if "measured/" not in homes[language].time(hook, bash("sudo ls" if language == "c" else "npm publish")).said:
            raise SystemExit(f"the {language} policy did not object, so there is nothing worth timing")

    floor = []
    times: dict[str, list[float]] = {name: [] for name in homes}
    for turn in range(rounds):
        for name, home in homes.items():
            floor.append(home.time(TRUE).wall_ms)
            # It matches every policy's trigger, and differs each time so that it is no loop.
            times[name].append(home.time_silent(hook, bash(f"npm ls item{turn}")).wall_ms)

    unit = statistics.median(floor)
    print(f"/bin/true: {unit:.2f} ms; the defaults alone: {statistics.median(times['defaults']) / unit:.1f} x\n")
    print("| Language | Component | Compile, wall | Compile, CPU | Adds to a warm call |\n|---|---|---|---|---|")
    for language, component in components.items():
        added = statistics.median(a - b for a, b in zip(times[language], times["defaults"], strict=True))
        wall, cpu = compiles[language].wall_ms / 1e3, compiles[language].cpu_ms / 1e3
        size = component.stat().st_size / 1e3
        print(f"| {language} | {size:,.0f} kB | {wall:.2f} s | {cpu:.2f} s | {added / unit:.1f} x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hookrein", type=Path, help="a release binary")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--builds", type=Path, help="keep the policies here, and reuse those that are built")
    args = parser.parse_args()
    hookrein = args.hookrein.resolve()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        builds = (args.builds or scratch / "builds").resolve()
        components = {language: build(hookrein, builds, language) for language in args.languages}
        measure(hookrein, components, scratch, args.rounds)


if __name__ == "__main__":
    main()
