"""Packs a binary that is already built as a wheel and as npm packages."""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from formats import CHECKOUT, VERSION, pack_npm, pack_wheel, place, python_version
from platforms import PLATFORMS, Platform, needs_loader, platform_of

README = CHECKOUT / "packages/binary.md"
SUMMARY = tomllib.loads((CHECKOUT / "host/Cargo.toml").read_text("utf-8"))["package"]["description"]


def _wheel(binary: Path, platform: Platform, version: str, out: Path) -> None:
    """Installers put a wheel's scripts on the PATH as they are, so no Python starts when it runs."""
    version = python_version(version)
    # PyPI refuses a plain `linux` tag, which keeps a dynamically linked binary from being published.
    tags = [platform.tags[0].replace("manylinux_2_17", "linux")] if needs_loader(binary) else platform.tags
    with tempfile.TemporaryDirectory() as folder:
        place(binary, Path(folder, f"hookrein-{version}.data/scripts", platform.program), 0o755)
        pack_wheel(Path(folder), {"Name": "hookrein", "Version": version, "Summary": SUMMARY}, README, tags, out)


def _npm_binary(binary: Path, platform: Platform, version: str, out: Path) -> None:
    manifest: dict[str, object] = {
        "name": platform.npm_name,
        "version": version,
        "description": f"The binary of the hookrein package for {platform.os} on {platform.cpu}",
        "os": [platform.os],
        "cpu": [platform.cpu],
        # Yarn would otherwise leave it inside a zip file.
        "preferUnplugged": True,
    }
    with tempfile.TemporaryDirectory() as folder:
        place(binary, Path(folder, "bin", platform.program), 0o755)
        pack_npm(Path(folder), manifest, out)


def _npm_launcher(version: str, out: Path) -> None:
    """npm installs the one optional dependency that suits the machine, so no install script is needed."""
    manifest: dict[str, object] = {
        "name": "hookrein",
        "version": version,
        "description": SUMMARY,
        "bin": {"hookrein": "launcher.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.npm_name: version for platform in PLATFORMS.values()},
    }
    with tempfile.TemporaryDirectory() as folder:
        place(CHECKOUT / "packages/launcher.js", Path(folder, "launcher.js"), 0o755)
        place(README, Path(folder, "README.md"))
        pack_npm(Path(folder), manifest, out)


def pack(binary: Path, version: str, out: Path) -> None:
    platform = platform_of(binary)
    _wheel(binary, platform, version, out)
    _npm_binary(binary, platform, version, out)
    _npm_launcher(version, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="of this checkout's version, for any platform")
    parser.add_argument("out", type=Path, help="the folder for the packages")
    arguments = parser.parse_args()
    try:
        pack(arguments.binary, VERSION, arguments.out)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
