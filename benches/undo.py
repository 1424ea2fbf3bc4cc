#!/usr/bin/env python3
"""What a warm checkpoint of an unchanged repository costs, as a ratio to `git status --porcelain`.

The commands take turns, so a busy machine weighs on all alike. Each figure is a whole process's wall time. The
checkpoint is the hook's time for a call that runs a program, less its time for the same call with saving off.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import Argv, Home, bash

MAX_RATIO = 1.5
MAX_MEMORY_MB = 64
FILES_PER_FOLDER = 50
UNSAVED = 20
WARM_UP = 3


def repository(folder: Path, files: int) -> Home:
    """Committed files, a day's unsaved work, and ignored dependencies."""
    home = Home(folder / str(files), folder / "cache")
    paths = [f"src/part_{n // FILES_PER_FOLDER**2}/unit_{n // FILES_PER_FOLDER}/file_{n}.py" for n in range(files)]
    for path in paths:
        home.write(path, f"NAME = {path!r}\n")
    home.write(".gitignore", "node_modules/\n.env\n")
    git: Argv = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0"]
    for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        home.run([*git, *args])
    for number in range(UNSAVED):
        home.write(paths[number * files // UNSAVED], "changed\n" * 100)
        home.write(f"notes/{number}.md", f"note {number}\n" * 100)
        home.write(f"node_modules/package_{number}/index.js", "fetched\n")
    home.write(".env", "PORT=3000\n")
    # Git trusts its index only for files that are older than it.
    time.sleep(1.1)
    home.run(["git", "status", "--porcelain"])
    return home


def peak_memory_mb(home: Home, hook: Argv) -> float:
    """Through GNU time, since a child of this process would be charged with this one's memory."""
    report = home.folder / "memory"
    home.time_silent(["/usr/bin/time", "-f", "%M", "-o", report, *hook], bash("./tool memory"))
    return int(report.read_text()) / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of hookrein")
    parser.add_argument("--files", type=int, nargs="+", default=[5_000, 100_000])
    parser.add_argument("--runs", type=int, default=30)
    args = parser.parse_args()
    binary, missed = args.binary.resolve(), False
    hook: Argv = [binary, "hook"]
    print("  files  git status ms  checkpoint ms   ratio  whole hook  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        for files in args.files:
            home = repository(Path(folder).resolve(), files)
            home.write("~/off/hookrein/config.toml", "undo.enabled = false\n")
            on, off = home.env, {**home.env, "XDG_CONFIG_HOME": str(home.folder / "off")}
            rounds = []
            for number in range(WARM_UP + args.runs):
                status = home.time(["git", "-C", home.root, "status", "--porcelain"]).wall_ms
                home.env = off
                without = home.time_silent(hook, bash(f"./tool off {number}")).wall_ms
                home.env = on
                rounds.append((status, without, home.time_silent(hook, bash(f"./tool on {number}")).wall_ms))
            status, without, whole = map(statistics.median, zip(*rounds[WARM_UP:], strict=True))
            ratio, memory = (whole - without) / status, peak_memory_mb(home, hook)
            print(
                f"{files:7} {status:14.1f} {whole - without:14.1f} {ratio:6.2f}x {whole / status:10.2f}x {memory:8.1f}"
            )
            missed |= ratio > MAX_RATIO or memory > MAX_MEMORY_MB

            note = home.root / "notes/0.md"
            note.unlink()
            home.run([binary, "undo"])
            if not note.exists():
                raise SystemExit("the checkpoint that was measured did not bring a file back")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
