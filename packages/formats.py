"""Makes a wheel or an npm package of a folder. It needs npm, and the `wheel` package."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
_WORKSPACE = tomllib.loads((CHECKOUT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
VERSION: str = _WORKSPACE["version"]


def _repository() -> str | None:
    """npm accepts provenance only from the repository that a package names."""
    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    return f"{server}/{name}" if server and name else None


def python_version(version: str) -> str:
    """Cargo's `1.2.0-rc.1` is Python's `1.2.0rc1`."""
    match = re.fullmatch(r"(\d+\.\d+\.\d+)(?:-(alpha|beta|rc)\.(\d+))?", version)
    if not match:
        raise ValueError(f"the version {version} is neither X.Y.Z nor that with -alpha.N, -beta.N or -rc.N")
    release, stage, number = match.groups("")
    return release + {"alpha": "a", "beta": "b"}.get(stage, stage) + number


def place(source: Path, target: Path, mode: int = 0o644) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(mode)


def pack_wheel(folder: Path, fields: dict[str, str], readme: Path, platforms: Sequence[str], out: Path) -> None:
    """`fields` is core metadata, with at least `Name` and `Version`."""
    fields = {"Metadata-Version": "2.4", **fields, "Description-Content-Type": "text/markdown"}
    fields |= {"License-Expression": _WORKSPACE["license"], "License-File": "LICENSE"}
    fields |= {"Project-URL": f"Repository, {_repository()}"} if _repository() else {}
    tags = [f"Tag: py3-none-{platform}" for platform in platforms]
    wheel = ["Wheel-Version: 1.0", "Generator: hookrein", f"Root-Is-Purelib: {str('any' in platforms).lower()}", *tags]
    metadata = [*(f"{name}: {value}" for name, value in fields.items()), "", readme.read_text("utf-8")]
    info = folder / f"{fields['Name'].replace('-', '_')}-{fields['Version']}.dist-info"
    place(CHECKOUT / "LICENSE", info / "licenses/LICENSE")
    (info / "METADATA").write_bytes("\n".join(metadata).encode())
    (info / "WHEEL").write_bytes("\n".join([*wheel, ""]).encode())
    out.mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", out], check=True)


def pack_npm(folder: Path, manifest: dict[str, object], out: Path) -> None:
    source = {"repository": {"type": "git", "url": f"git+{_repository()}.git"}} if _repository() else {}
    manifest = {**manifest, "license": _WORKSPACE["license"], **source}
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    place(CHECKOUT / "LICENSE", folder / "LICENSE")
    npm = shutil.which("npm")
    if not npm:
        raise ValueError("npm is needed, and is not on the PATH")
    out.mkdir(parents=True, exist_ok=True)
    subprocess.run([npm, "pack", "--loglevel=error", "--pack-destination", out.resolve()], cwd=folder, check=True)
