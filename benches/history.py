#!/usr/bin/env python3
"""Whether a call costs the same late in a long session as in a young one, and how much disk the session takes.

The long session is made of real hook calls. It is then timed by turns with a young session.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import TRUE, Call, Home, bash

YOUNG = 100


def call_for(number: int) -> Call:
    if number % 3:
        return bash(f"rg name_{number} src")
    return Call("WebFetch", {"url": f"https://notes.example.net/{max(number - 3, 0)}", "prompt": f"Part {number}"})


def take_turn(home: Home, hookrein: Path, session: str, number: int) -> float:
    """One call with its post-tool event and its rows. Returns the pre-tool hook's milliseconds."""
    call = call_for(number)
    cost = home.time_silent([hookrein, "hook"], call, session)
    result = f"Line {number} of the output.\n" * 70 + f"More at https://notes.example.net/{number}\n"
    event = json.loads((home.folder / "stdin").read_text())
    event |= {"hook_event_name": "PostToolUse", "tool_response": {"stdout": result, "result": result}}
    subprocess.run([hookrein, "hook"], input=json.dumps(event), text=True, env=home.env, check=True)
    with home.transcript(session).open("a") as transcript:
        transcript.write(home.rows(session, call, result))
    return cost.wall_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("hookrein", type=Path, help="a release build")
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=200)
    args = parser.parse_args()
    hookrein, sessions = args.hookrein.resolve(), {"young": YOUNG, "long": args.calls}
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(Path(scratch).resolve())
        home.run([hookrein, "check"])
        for session, calls in sessions.items():
            for number in range(calls):
                take_turn(home, hookrein, session, number)
        journal = max(file.stat().st_size for file in home.folder.rglob("*.journal"))
        print(f"journal: {journal / 1e6:.1f} MB, transcript: {home.transcript('long').stat().st_size / 1e6:.1f} MB")
        times: dict[str, list[float]] = defaultdict(list)
        for number in range(args.rounds):
            times["/bin/true"].append(home.time(TRUE).wall_ms)
            for session, calls in sessions.items():
                times[f"after {calls} calls"].append(take_turn(home, hookrein, session, calls + number))
    unit = statistics.median(times["/bin/true"])
    for name, own in times.items():
        print(f"{name:20} {statistics.median(own):6.2f} ms {statistics.median(own) / unit:6.1f}x")


if __name__ == "__main__":
    main()
