#!/usr/bin/env python3
"""Runs a real client against a scripted model on loopback and prints, as JSON, what became of each tool call."""

import argparse
import hashlib
import json
import os
import signal
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import clients
import process
from script import PROMPT, Json, Script, fill
from server import ModelServer
from wire import APIS

PROGRAMS = clients.programs()


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", required=True, choices=PROGRAMS)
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
    parser.add_argument(
        "--terminal",
        type=int,
        metavar="ENDINGS",
        help="run it in a terminal, saying yes to each prompt, until the model has ended its turn this often",
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder and leave it behind")
    parser.add_argument("--delay", type=float, default=0, help="seconds the model takes over each reply")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for the client (default: 300)")
    parser.add_argument("extra_args", nargs="*", metavar="-- ARG", help="passed on to the client")
    return parser.parse_args()


def digests(project: Path) -> dict[str, str]:
    return {
        str(path.relative_to(project)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in project.rglob("*")
        if path.is_file() and ".git" not in path.relative_to(project).parts
    }


def environment(args: argparse.Namespace, work: Path, proxy: str) -> dict[str, str]:
    """As a proxy, the model's server refuses everything. That stops the requests which no setting turns off."""
    (work / "tmp").mkdir()
    return {
        "PATH": os.pathsep.join([*(str(entry.resolve()) for entry in args.path), "/usr/bin", "/bin"]),
        "HOME": str(args.home.resolve()),
        "PWD": str(args.project.resolve()),
        "TMPDIR": str(work / "tmp"),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "TERM": "xterm-256color" if args.terminal else "dumb",
        "DO_NOT_TRACK": "1",
        "HTTP_PROXY": proxy,
        "HTTPS_PROXY": proxy,
        "NO_PROXY": "127.0.0.1,localhost",
        **dict(setting.split("=", 1) for setting in args.env),
    }


def drive(args: argparse.Namespace, work: Path) -> Json:
    home, project = args.home.resolve(), args.project.resolve()
    api, before = APIS[PROGRAMS[args.client]["api"]], digests(project)
    with ModelServer(api, work / "requests.jsonl", args.delay) as server:
        places = {"project": str(project), "home": str(home), "server": server.url}
        script = Script(json.loads(args.script.read_text()), api.id_prefix, places)
        own = {
            "prompt": PROMPT,
            "python": sys.executable,
            "mcp_server": str(Path(__file__).resolve().with_name("mcp_echo.py")),
        }
        program = fill(PROGRAMS[args.client], places | own)
        clients.write_files(home, program.get("files", {}))
        argv = program["terminal" if args.terminal else "argv"] + args.extra_args
        env = program.get("env", {}) | environment(args, work, server.url)
        launch = process.Launch(argv, env, project, work, args.timeout)
        server.play(script)
        try:
            if args.terminal:
                status = process.in_terminal(launch, script.is_waiting, lambda: len(script.endings) >= args.terminal)
            else:
                status = process.headless(launch)
        finally:
            server.shutdown()
    after = digests(project)
    return {
        "exit": status,
        "calls": [asdict(call) for call in script.calls],
        "endings": script.endings,
        "changed_files": sorted(name for name in before | after if before.get(name) != after.get(name)),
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
    finished = all(call["result"] is not None for call in outcome["calls"])
    return 0 if outcome["exit"] == 0 and finished else 1


if __name__ == "__main__":
    sys.exit(main())
