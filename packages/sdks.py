"""Packs the SDKs for crates.io, PyPI and npm. Each holds the contract that it was written for."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from formats import CHECKOUT, VERSION, pack_npm, pack_wheel, place, python_version

SDK = CHECKOUT / "sdk"


def _rust(out: Path) -> None:
    version = tomllib.loads((SDK / "rust/Cargo.toml").read_text("utf-8"))["package"]["version"]
    if version != VERSION:
        raise ValueError(f"sdk/rust/Cargo.toml has the version {version}, and the workspace {VERSION}")
    with tempfile.TemporaryDirectory() as target:
        # Verifying would build it natively, and what matters is its build as a component.
        options = ["--locked", "--allow-dirty", "--no-verify", "--target-dir", target]
        subprocess.run(["cargo", "package", "--package", "hookrein-sdk", *options], cwd=CHECKOUT, check=True)
        name = f"hookrein-sdk-{VERSION}.crate"
        place(Path(target, "package", name), out / name)


def _python(out: Path) -> None:
    fields = {"Name": "hookrein-sdk", "Version": python_version(VERSION), "Requires-Python": ">=3.10"}
    fields["Summary"] = "Write hookrein policies in Python"
    with tempfile.TemporaryDirectory() as folder:
        # Type checkers read an installed module only if it is a package with this marker.
        for module in (SDK / "python").glob("*.py"):
            place(module, Path(folder, module.stem, "__init__.py"))
            Path(folder, module.stem, "py.typed").touch()
        shutil.copytree(CHECKOUT / "wit", Path(folder, "hookrein/wit"))
        pack_wheel(Path(folder), fields, CHECKOUT / "packages/sdk-python.md", ["any"], out)


def _javascript(out: Path) -> None:
    manifest: dict[str, object] = {
        "name": "@hookrein/sdk",
        "version": VERSION,
        "description": "Write hookrein policies in JavaScript or TypeScript",
        "type": "module",
        "main": "hookrein.js",
    }
    with tempfile.TemporaryDirectory() as folder:
        for module in (SDK / "js").glob("*.js"):
            place(module, Path(folder, module.name))
        shutil.copytree(CHECKOUT / "wit", Path(folder, "wit"))
        place(CHECKOUT / "packages/sdk-js.md", Path(folder, "README.md"))
        pack_npm(Path(folder), manifest, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the packages")
    out = parser.parse_args().out
    try:
        for pack in (_rust, _python, _javascript):
            pack(out)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
