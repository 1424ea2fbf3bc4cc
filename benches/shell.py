"""Counts the shell commands of recorded sessions that hookrein fully understands. None of them is run."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import Home


def commands(transcript: Path) -> Iterator[tuple[str, str]]:
    """The id and the text of each shell call of a Claude Code or Codex transcript."""
    for line in transcript.read_text(encoding="utf-8").split("\n"):
        row = json.loads(line or "{}")
        content = row.get("message", {}).get("content")
        for block in content if isinstance(content, list) else []:
            if block.get("name") == "Bash" and "command" in block["input"]:
                yield block["id"], block["input"]["command"]
        call = row.get("payload", {})
        if call.get("type") == "function_call" and call["name"] == "exec_command":
            yield call["call_id"], json.loads(call["arguments"])["cmd"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("transcripts", type=Path, nargs="+")
    arguments = parser.parse_args()
    lines = [line for transcript in arguments.transcripts for line in dict(commands(transcript)).values()]
    understood = self_contained = 0
    reasons: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve())
        explain = [str(arguments.binary.resolve()), "run", "--effects", "--json", "--policy", "budget"]
        for line, count in Counter(lines).items():
            said = subprocess.check_output([*explain, f"--bash={line}"], cwd=home.root, env=home.env)
            effects = json.loads(said)["effects"]
            unknown = {effect["reason"] for effect in effects if effect["action"] == "opaque"}
            reasons.update(dict.fromkeys(unknown, count))
            understood += count * (not unknown)
            self_contained += count * all(effect["action"] not in ("opaque", "execute") for effect in effects)
    print(f"{len(lines)} commands, {understood / len(lines):.1%} with nothing opaque")
    print(f"{self_contained / len(lines):.1%} also run no test, task or script")
    for reason, count in reasons.most_common(5):
        print(f"{count:6} {reason}")


if __name__ == "__main__":
    main()
