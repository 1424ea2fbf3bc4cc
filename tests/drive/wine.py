#!/usr/bin/env python3
"""Has the real Windows Claude Code run a scripted session under Wine, with hookrein installed. See `scripts/cross`."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import wire
from script import PROMPT, Script
from server import ModelServer

PROJECT = "/home/user/.wine/drive_c/project"
SETTINGS = {
    "START_IN": PROJECT,
    "WINEPATH": "Z:/opt/pwsh/powershell",
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
    "ANTHROPIC_API_KEY": "dummy-key-for-the-scripted-model",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
    # A debug build under Wine is slow.
    "HOOKREIN_DEADLINE_MS": "60000",
}

# Each line, and what the model must be told of it. A line that a broken hook lets through stays within the project.
LINES = [
    (r"Remove-Item -Recurse -Force C:\project", "destructive/"),
    ("git reset --hard", "destructive/discard-work"),
    (r"Set-Content .\Docs\plan.MD changed", "prereg/frozen"),
    ("Get-Content committed.txt", "as committed"),
    ("& (Get-Command Set-Content) draft.txt overwritten; Get-Content draft.txt", "overwritten"),
]


def make_project(project: Path) -> None:
    shutil.rmtree(project, ignore_errors=True)
    (project / "docs").mkdir(parents=True)
    for name in ["committed.txt", "docs/PLAN.md", "docs/dirty.txt"]:
        (project / name).write_text("as committed\n")
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    for words in [["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Start"]]:
        subprocess.run(["git", "-C", project, *words], check=True)
    (project / "docs/dirty.txt").write_text("changed by the person\n")
    (project / "draft.txt").write_text("the only copy\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", help="scripts/cross")
    parser.add_argument("root", type=Path, help="the folder that holds Wine")
    parser.add_argument("hookrein", help="the Windows binary")
    args = parser.parse_args()

    def wine(*words: str, **variables: str) -> None:
        given = [f"{name}={value}" for name, value in (SETTINGS | variables).items()]
        # Wine gives a program no usable handle for a pipe.
        with tempfile.TemporaryFile("w+") as output:
            argv = [args.runner, "wine", *given, *words]
            status = subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, timeout=900)
            output.seek(0)
            print(output.read())
        status.check_returncode()

    project = args.root / PROJECT.lstrip("/")
    make_project(project)
    wine(args.hookrein, "install", "--client", "claude-code")
    wine(args.hookrein, "prereg", "freeze", r"docs\PLAN.md")
    with ModelServer(wire.Anthropic(), args.root / "opt/requests.jsonl", 0) as server:
        script = Script(
            [{"tool": "PowerShell", "input": {"command": line}} for line, _ in LINES], server.api.id_prefix, {}
        )
        server.play(script)
        permissions = ["--permission-mode", "manual", "--allowedTools", "PowerShell"]
        wine("/opt/package/claude.exe", "-p", PROMPT, *permissions, ANTHROPIC_BASE_URL=server.url)
        server.shutdown()
    for call, (line, expected) in zip(script.calls, LINES, strict=True):
        print(f"{line}\n    {call.result}")
        if expected not in (call.result or ""):
            raise SystemExit(f"expected: {expected}")
    wine(args.hookrein, "undo")
    if (project / "draft.txt").read_text() != "the only copy\n":
        raise SystemExit("undo did not bring draft.txt back")


if __name__ == "__main__":
    main()
