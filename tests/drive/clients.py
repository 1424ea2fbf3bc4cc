"""How each client is pointed at the scripted model, from the `program` table in its folder's `conformance.toml`.

Run by itself, this prints the npm package of each client.
"""

import json
import re
import tomllib
from pathlib import Path

from script import Json

FOLDERS = Path(__file__).resolve().parents[2] / "host/src/client"
STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def programs() -> dict[str, Json]:
    """By the name that `--client` takes. A client that cannot be run has none."""
    rows = {path.parent.name: tomllib.loads(path.read_text()) for path in FOLDERS.glob("*/conformance.toml")}
    return {folder.replace("_", "-"): row["program"] for folder, row in sorted(rows.items()) if "program" in row}


def merged(old: Json, new: Json) -> Json:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: merged(old.get(key), value) for key, value in new.items()}
    return new


def write_files(home: Path, files: dict[str, Json]) -> None:
    """A table is merged into the file's JSON, so that the hooks there stay. Text replaces the file."""
    for name, content in files.items():
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str):
            old = json.loads(STRING_OR_COMMENT.sub(r"\1", path.read_text())) if path.exists() else {}
            content = json.dumps(merged(old, content), indent=2)
        path.write_text(content)


if __name__ == "__main__":
    print("\n".join(program["package"] for program in programs().values()))
