"""What the whole-process benchmarks share: a throwaway user, and the timing of one process."""

import json
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

Argv = Sequence[str | Path]
TRUE: Argv = ["/bin/true"]
BEFORE, AFTER, END_OF_TURN = "PreToolUse", "PostToolUse", "Stop"


@dataclass(frozen=True)
class Cost:
    """One process, from start to exit."""

    wall_ms: float
    cpu_ms: float
    said: str


@dataclass(frozen=True)
class Call:
    tool: str
    input: Mapping[str, object]


def bash(command: str) -> Call:
    return Call("Bash", {"command": command})


class Home:
    """One user with one project. Homes that are given one cache compile each component once."""

    def __init__(self, folder: Path, cache: Path | None = None) -> None:
        self.folder, self.root, self.calls = folder, folder / "project", 0
        (self.root / ".git").mkdir(parents=True)
        self.env = {
            "HOME": str(folder),
            "PATH": os.environ["PATH"],
            "XDG_CACHE_HOME": str(cache or folder / ".cache"),
            "CLAUDE_PROJECT_DIR": str(self.root),
        }

    def write(self, path: str, text: str) -> Path:
        """Writes a file of the project, or of the home if the path starts with `~/`."""
        file = self.folder / path[2:] if path.startswith("~/") else self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def configure(self, toml: str) -> None:
        self.write("~/.config/hookrein/config.toml", toml)

    def run(self, argv: Argv) -> str:
        """Runs a command in the project, untimed."""
        return subprocess.run(argv, cwd=self.root, env=self.env, check=True, stdout=subprocess.PIPE, text=True).stdout

    def transcript(self, session: str) -> Path:
        return self.folder / f"{session}.jsonl"

    def rows(self, session: str, call: Call, result: str) -> str:
        """The transcript's rows for the call that was last proposed, and its result."""
        call_id = f"toolu_{self.calls}"
        use = {"type": "tool_use", "id": call_id, "name": call.tool, "input": call.input}
        outcome = {"type": "tool_result", "tool_use_id": call_id, "content": result}
        common = {"sessionId": session, "cwd": str(self.root), "timestamp": datetime.now(UTC).isoformat()}
        rows = [
            {"type": role, "uuid": f"{call_id}-{role}", **common, "message": {"role": role, "content": [block]}}
            for role, block in [("assistant", use), ("user", outcome)]
        ]
        return "".join(json.dumps(row) + "\n" for row in rows)

    def time(self, argv: Argv, call: Call | None = None, session: str = "bench", event: str = BEFORE) -> Cost:
        """Times a process that is given a payload on stdin, and must exit 0. A later event is about the last call."""
        self.calls += event == BEFORE
        call = call or bash("true")
        payload = {
            "hook_event_name": event,
            "session_id": session,
            "transcript_path": str(self.transcript(session)),
            "cwd": str(self.root),
            "permission_mode": "default",
            "tool_name": call.tool,
            "tool_input": call.input,
            "tool_use_id": f"toolu_{self.calls}",
            **({"tool_response": {"stdout": f"{self.calls} done", "stderr": ""}} if event == AFTER else {}),
        }
        stdin, stdout = self.write("~/stdin", json.dumps(payload)), self.write("~/stdout", "")
        files = [
            (os.POSIX_SPAWN_OPEN, 0, str(stdin), os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, str(stdout), os.O_WRONLY, 0),
        ]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(argv[0], tuple(argv), self.env, file_actions=files), 0)
        wall = time.perf_counter() - start
        if status:
            raise SystemExit(f"{argv} ended with wait status {status}")
        return Cost(wall * 1e3, (usage.ru_utime + usage.ru_stime) * 1e3, stdout.read_text())

    def time_silent(self, argv: Argv, call: Call | None = None, session: str = "bench", event: str = BEFORE) -> Cost:
        """Like `time`, for a harmless call: an answer would mean that something else is being measured."""
        cost = self.time(argv, call, session, event)
        if cost.said:
            raise SystemExit(f"a harmless call drew an answer: {cost.said}")
        return cost
