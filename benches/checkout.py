"""Counts how many shell commands of recorded sessions the hook stops in a real checkout that holds unsaved work.

A replay has no disk, so it cannot show the stops that depend on files and git. Here each session gets a repository with
the files that it read or edited, and some uncommitted work of the person's. Its transcript then grows row by row, its
writes and edits pass the hook and reach the disk, and each shell command goes to the hook. None of the commands is run,
but the agent's edits are committed wherever it ran `git commit`. The recorded calls did run, so each ask counts as
approved, unless `--refuse` is given.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Home

GIT = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
COMMITTED = {
    ".gitignore": "node_modules/\ndist/\nbuild/\n.env\n",
    "README.md": "# Project\n",
    "docs/design.md": "# Design\n",
}
UNSAVED = {
    "docs/design.md": "# Design\n\nA day of the person's work.\n",
    "ideas.md": "Not yet added to git.\n",
    ".env": "LOG_LEVEL=debug\n",
    "node_modules/package/index.js": "\n",
}
# Codex records it in a transcript's first row.
RECORDED_REMOTE = re.compile(r'"repository_url": ?"(https://[^" ]+)"')
PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update) File: (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Command:
    client: str
    call_id: str
    line: str
    cwd: str


@dataclass(frozen=True)
class FileUse:
    path: str
    existed: bool
    changes: bool


def steps(row: Mapping[str, Any]) -> Iterator[Command | FileUse]:
    """What a row of a Claude Code or Codex transcript runs, and the files that it uses."""
    content = row.get("message", {}).get("content")
    for block in content if isinstance(content, list) else []:
        tool, given = block.get("name"), block.get("input", {})
        if tool == "Bash" and "command" in given:
            yield Command("claude-code", block["id"], given["command"], row.get("cwd", ""))
        elif tool in ("Read", "Edit", "Write") and "file_path" in given:
            yield FileUse(given["file_path"], existed=tool != "Write", changes=tool != "Read")
    call = row.get("payload", {})
    if call.get("type") == "function_call" and call["name"] == "exec_command":
        given = json.loads(call["arguments"])
        yield Command("codex", call["call_id"], given["cmd"], given.get("workdir", ""))
    elif call.get("type") == "custom_tool_call":
        for verb, path in PATCHED_FILE.findall(call["input"]):
            yield FileUse(path, existed=verb == "Update", changes=True)


def moved(transcript: str, home: Home) -> str:
    """The transcript as if it had been recorded in this home and project."""
    first_folder = re.search(r'"cwd": ?"([^"]+)"', transcript)
    if not first_folder:
        raise SystemExit("a transcript names no working folder")
    spellings = [first_folder[1]]
    if windows := re.fullmatch(r"(\w):\\\\(.*)", first_folder[1]):
        below = windows[2].replace("\\\\", "/")
        spellings += [f"{windows[1]}:/{below}", f"/{windows[1].lower()}/{below}"]
    # What follows a folder on Windows has its backslashes turned too.
    places = "|".join(map(re.escape, spellings))
    pattern = rf"(?:({places})|/(?:Users|home)/[\w.-]+)(?![\w-])((?:\\\\[\w.-]+)*)"
    return re.sub(pattern, lambda at: str(home.root if at[1] else home.folder) + at[2].replace("\\\\", "/"), transcript)


def append_line(home: Home, path: str) -> None:
    """Makes or changes a file, if it lies in the project."""
    file = (home.root / path).resolve()
    is_ours = file.is_relative_to(home.root) and ".git" not in file.parts
    if is_ours and not file.is_dir() and not any(folder.is_file() for folder in file.parents):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as text:
            text.write("\n" if file.stat().st_size else "{}\n")


def check_out(home: Home, files: list[FileUse], remote: str) -> None:
    """A topic branch that is pushed, with the files that the session found there and the person's unsaved work."""
    for path, text in COMMITTED.items():
        home.write(path, text)
    first_uses = {use.path: use for use in reversed(files)}
    for use in first_uses.values():
        if use.existed:
            append_line(home, use.path)
    for line in [
        "init -q -b main",
        "add -A",
        "commit -q -m Start",
        f"remote add origin {remote}",
        "update-ref refs/remotes/origin/main HEAD",
        "update-ref refs/remotes/origin/topic HEAD",
        "switch -q --track origin/topic",
    ]:
        home.run([*GIT, *line.split()])
    for path, text in UNSAVED.items():
        home.write(path, text)


def judge_session(binary: Path, recorded: Path, home: Home, approves: bool) -> list[tuple[Command, Mapping[str, Any]]]:
    """Each shell command of a session, with its record in the decision log."""
    lines = [line for line in moved(recorded.read_text(encoding="utf-8"), home).split("\n") if line]
    rows = [(line, list(steps(json.loads(line)))) for line in lines]
    remote = RECORDED_REMOTE.search(lines[0])
    files = [step for _, found in rows for step in found if isinstance(step, FileUse)]
    check_out(home, files, remote[1] if remote else "https://example.com/team/project.git")
    home.run([binary, "check"])
    commands: dict[str, Command] = {}
    with home.transcript("session").open("w", encoding="utf-8") as transcript:
        for line, found in rows:
            print(line, file=transcript, flush=True)
            for step in found:
                if isinstance(step, FileUse):
                    if step.changes:
                        edit(binary, step.path, home)
                elif commands.setdefault(step.call_id, step) is step:
                    call = {"tool_name": "Bash", "tool_input": {"command": step.line}, "tool_use_id": step.call_id}
                    place = {"cwd": str(home.root / step.cwd), "transcript_path": str(home.transcript("session"))}
                    if send(binary, step.client, {"hook_event_name": "PreToolUse", **call, **place}, home) and approves:
                        send(binary, step.client, {"hook_event_name": "PostToolUse", **call, **place}, home)
                    if "git commit" in step.line:
                        commit_edits(home)
    log = map(json.loads, home.run([binary, "log", "--json", "--tool", "Bash"]).split("\n")[:-1])
    records = {record["id"]: record for record in log}
    return [(command, records[call_id]) for call_id, command in commands.items()]


def send(binary: Path, client: str, payload: Mapping[str, object], home: Home) -> bool:
    """True if the hook says anything."""
    text = json.dumps({"session_id": "session", **payload})
    hook = [str(binary), "hook", "--client", client]
    return bool(subprocess.run(hook, input=text.encode(), env=home.env, check=True, stdout=subprocess.PIPE).stdout)


def edit(binary: Path, path: str, home: Home) -> None:
    """Changes a file between the two events of an edit, so that the hook knows the change for the agent's."""
    home.calls += 1
    call = {"tool_name": "Edit", "tool_input": {"file_path": path}, "tool_use_id": f"edit-{home.calls}"}
    send(binary, "claude-code", {"hook_event_name": "PreToolUse", "cwd": str(home.root), **call}, home)
    append_line(home, path)
    send(binary, "claude-code", {"hook_event_name": "PostToolUse", "cwd": str(home.root), **call}, home)


def commit_edits(home: Home) -> None:
    """Commits everything but the person's work."""
    home.run([*GIT, "add", "-A"])
    home.run([*GIT, "reset", "-q", "--", *UNSAVED])
    home.run([*GIT, "commit", "-q", "--allow-empty", "-m", "Work"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="list each command that is stopped, and why")
    parser.add_argument("--refuse", action="store_true", help="approve no ask, so that a repeated one counts each time")
    arguments = parser.parse_args()
    decisions: Counter[str] = Counter()
    rules: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number, transcript in enumerate(arguments.transcripts):
            home = Home(Path(folder).resolve() / str(number), cache=Path(folder).resolve() / "cache")
            for command, record in judge_session(arguments.binary.resolve(), transcript, home, not arguments.refuse):
                decisions[record["decision"]] += 1
                if record["decision"] not in ("ask", "deny"):
                    continue
                stops = [finding for finding in record["findings"] if finding["level"] != "context"]
                rules.update({f"{stop['policy']}/{stop['rule']}" for stop in stops} or {"a fault"})
                if arguments.show:
                    print(json.dumps({"file": transcript.name, "command": command.line, "findings": stops}), flush=True)
    total, stopped = decisions.total(), decisions["ask"] + decisions["deny"]
    if not total:
        raise SystemExit("the transcripts hold no shell command")
    print(f"{total} commands, {stopped} stopped ({stopped / total:.2%}), {decisions['context']} with a remark")
    for rule, count in rules.most_common():
        print(f"{count:6} {rule}")


if __name__ == "__main__":
    main()
