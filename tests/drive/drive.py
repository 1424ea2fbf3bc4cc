#!/usr/bin/env python3
"""Runs a real client against a scripted model on loopback and prints, as JSON, what became of each tool call."""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import report
from clients import CLIENTS, Launch, Run
from script import Json, Script
from server import ModelServer


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", required=True, choices=CLIENTS)
    parser.add_argument("--script", required=True, type=Path, help="JSON list of calls; an inner list is one batch")
    parser.add_argument(
        "--path",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="put in front of /usr/bin:/bin, for the client, node and the hook; repeatable",
    )
    parser.add_argument("--home", required=True, type=Path, help="a throwaway home, with whatever hooks it has")
    parser.add_argument("--project", required=True, type=Path, help="the folder that the calls really run in")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE", help="for the client; repeatable")
    parser.add_argument("--mode", help="the client's own permission mode (default: every call is allowed)")
    parser.add_argument("--mcp", action="store_true", help="add the MCP server `demo`, with the tool `echo`")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder and leave it behind")
    parser.add_argument("--delay", type=float, default=0, help="seconds the model takes over each reply")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for the client (default: 300)")
    parser.add_argument("extra_args", nargs="*", metavar="-- ARG", help="passed on to the client")
    return parser.parse_args()


def descendants(root: int) -> list[int]:
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    found = [root]
    for parent in found:
        found.extend(pid for pid, ppid in pairs if ppid == parent)
    return found


def execute(launch: Launch, run: Run, path: list[Path], timeout: float) -> int | None:
    """The client's exit status, or None if it had to be stopped."""
    temp = run.work / "tmp"
    temp.mkdir()
    env = {
        "PATH": os.pathsep.join([*(str(entry.resolve()) for entry in path), "/usr/bin", "/bin"]),
        "HOME": str(run.home),
        "TMPDIR": str(temp),
        "LANG": "C.UTF-8",
        **launch.env,
    }
    with (run.work / "stdout").open("w") as stdout, (run.work / "stderr").open("w") as stderr:
        child = subprocess.Popen(
            launch.argv,
            cwd=run.project,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        return child.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        # Clients start hooks and shells in groups of their own, which the signal to this group would miss.
        for pid in descendants(child.pid) if child.poll() is None else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def drive(args: argparse.Namespace, work: Path) -> Json:
    client = CLIENTS[args.client]
    home, project = args.home.resolve(), args.project.resolve()
    before = report.digests(project)
    with ModelServer(client.api, work / "requests.jsonl", args.delay) as server:
        places = {"project": str(project), "home": str(home), "server": server.url}
        script = Script(json.loads(args.script.read_text()), client.api.id_prefix, places)
        run = Run(work, home, project, server.url, args.mode, args.mcp, args.extra_args)
        server.play(script)
        try:
            launch = client.launch(run)
            launch.env.update(setting.split("=", 1) for setting in args.env)
            status = execute(launch, run, args.path, args.timeout)
        finally:
            server.shutdown()
    return {
        "exit": status,
        "calls": report.call_rows(script.calls, run.events, client.success),
        "changed_files": report.changed_files(before, report.digests(project)),
        "stdout": (work / "stdout").read_text(errors="replace"),
        "stderr": (work / "stderr").read_text(errors="replace"),
    }


def main() -> int:
    args = parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        if args.keep:
            args.keep.mkdir(parents=True)
            outcome = drive(args, args.keep.resolve())
        else:
            with tempfile.TemporaryDirectory(prefix="drive-", ignore_cleanup_errors=True) as work:
                outcome = drive(args, Path(work).resolve())
    except (OSError, json.JSONDecodeError) as error:
        print(f"drive: {error}", file=sys.stderr)
        return 2
    print(json.dumps(outcome, indent=2))
    finished = all(call["result"] is not None or call["ran"] for call in outcome["calls"])
    return 0 if outcome["exit"] == 0 and finished else 1


if __name__ == "__main__":
    sys.exit(main())
