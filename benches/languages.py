#!/usr/bin/env python3
"""Each language's component: its size, its compile time, and what it adds to a warm hook call.

The policies are the scaffolds and the C example. What one adds is the median, over rounds, of a whole `hookrein hook`
process with it less one with only the default policies, as a multiple of /bin/true timed in the same rounds.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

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


class Home:
    """One user, with a config and a session of their own."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self.folder = folder
        self.calls = 0
        (folder / "project").mkdir(parents=True)
        self.env = {"HOME": str(folder), "XDG_CACHE_HOME": str(cache), "CLAUDE_PROJECT_DIR": str(folder / "project")}

    def spawn(self, argv: list[str], command: str = "") -> tuple[float, float, str]:
        """Seconds of wall time and of CPU, and what it printed, with a payload for this command on stdin."""
        self.calls += 1
        payload = {
            "hook_event_name": "PreToolUse",
            "session_id": "bench",
            "transcript_path": str(self.folder / "transcript.jsonl"),
            "cwd": str(self.folder / "project"),
            "tool_name": "Bash",
            "tool_use_id": f"toolu_{self.calls}",
            # Each call differs, or the loops policy would speak up.
            "tool_input": {"command": f"{command} item{self.calls}"},
        }
        stdin, stdout = self.folder / "stdin", self.folder / "stdout"
        stdin.write_text(json.dumps(payload))
        stdout.write_text("")
        files = [
            (os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, str(stdout), os.O_WRONLY, 0),
        ]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(argv[0], argv, self.env, file_actions=files), 0)
        elapsed = time.perf_counter() - start
        if status:
            raise SystemExit(f"{argv} ended with wait status {status}")
        return elapsed, usage.ru_utime + usage.ru_stime, stdout.read_text()

    def silent(self, argv: list[str], command: str) -> float:
        elapsed, _, said = self.spawn(argv, command)
        if said:
            raise SystemExit(f"a harmless call drew an answer: {said}")
        return elapsed


def measure(hookrein: Path, components: dict[str, Path], scratch: Path, cache: Path, rounds: int) -> None:
    hook = [str(hookrein), "hook"]
    homes = {name: Home(scratch / name, cache) for name in ["defaults", *components]}
    homes["defaults"].silent(hook, "npm view")
    compiles = {}
    for language, component in components.items():
        compiles[language] = homes[language].spawn([str(hookrein), "inspect", str(component)])
        homes[language].spawn([str(hookrein), "add", str(component), "--name", "measured"])
        if "measured/" not in homes[language].spawn(hook, "sudo npm publish")[2]:
            raise SystemExit(f"the {language} policy did not object, so there is nothing worth timing")

    floor = []
    times: dict[str, list[float]] = {name: [] for name in homes}
    for _ in range(rounds):
        for name, home in homes.items():
            floor.append(home.silent(["/bin/true"], ""))
            times[name].append(home.silent(hook, "npm view"))

    unit = statistics.median(floor)
    print(f"/bin/true: {unit * 1e3:.2f} ms; the defaults alone: {statistics.median(times['defaults']) / unit:.1f} x\n")
    print("| Language | Component | Compile, wall | Compile, CPU | Adds to a warm call |\n|---|---|---|---|---|")
    for language, component in components.items():
        added = statistics.median(a - b for a, b in zip(times[language], times["defaults"], strict=True))
        wall, cpu, _ = compiles[language]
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
        measure(hookrein, components, scratch, scratch / "cache", args.rounds)


if __name__ == "__main__":
    main()
