"""Packs a binary, installs each package as its users would, and checks that the registered hook does its job.

Each way of installing gets a home outside the checkout, and nothing but the packages and a registry on loopback. It
needs npm, and what requirements.txt lists.
"""

import argparse
import filecmp
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from binary import pack
from formats import CHECKOUT, VERSION
from registry import Registry, serving

WINDOWS = os.name == "nt"
OLD_VERSION = "0.0.1"


@dataclass(frozen=True)
class Release:
    version: str
    binary: Path
    packages: Path


class User:
    """Someone with an empty home, to whom releases are offered one after another."""

    def __init__(self, home: Path, registry: Registry) -> None:
        self.home, self.registry = home, registry
        self.project, self.wheels, self.npm_cache = home / "project", home / "wheels", home / "npm-cache"
        for folder in (self.project, self.wheels):
            folder.mkdir(parents=True)
        system = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP") if name in os.environ}
        # All that the hook gets. The homes share the compiled policies, and a busy machine must not trip the watchdog.
        self.bare = system | {"HOME": str(home), "USERPROFILE": str(home), "HOOKREIN_DEADLINE_MS": "300000"}
        self.bare |= {name: str(home / "AppData" / name) for name in ("APPDATA", "LOCALAPPDATA") if WINDOWS}
        self.bare["XDG_CACHE_HOME"] = str(home.parent / "cache")
        commands, prefix = home / ".local/bin", home / "npm"
        path = [str(commands), str(prefix if WINDOWS else prefix / "bin"), os.environ["PATH"]]
        self.environment = self.bare | {
            "PATH": os.pathsep.join(path),
            "UV_PYTHON": sys.executable,
            "UV_OFFLINE": "1",
            "UV_FIND_LINKS": str(self.wheels),
            "UV_CACHE_DIR": str(home / "uv-cache"),
            "UV_TOOL_BIN_DIR": str(commands),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self.wheels.as_uri(),
            "PIPX_HOME": str(home / "pipx"),
            "PIPX_BIN_DIR": str(commands),
            "npm_config_registry": registry.url,
            "npm_config_prefix": str(prefix),
            "npm_config_cache": str(self.npm_cache),
            **{f"npm_config_{name}": "false" for name in ("audit", "fund", "update_notifier")},
        }

    def offer(self, release: Release) -> None:
        self.registry.offer(release.packages)
        for wheel in release.packages.glob("*.whl"):
            shutil.copy(wheel, self.wheels)

    def run(self, line: str, *files: Path, status: int = 0) -> str:
        name, *arguments = [*line.split(), *map(str, files)]
        program = shutil.which(name, path=self.environment["PATH"])
        assert program, f"{name} is not on the PATH"
        return self._start([program, *arguments], self.environment, "", status)

    def _start(self, command: list[str], environment: dict[str, str], stdin: str, status: int) -> str:
        ended = subprocess.run(
            command, cwd=self.project, env=environment, input=stdin, capture_output=True, encoding="utf-8"
        )
        said = ended.stdout + ended.stderr
        assert ended.returncode == status, f"{command} gave {ended.returncode}:\n{said}"
        return said

    def is_guarded_by(self, release: Release) -> None:
        """The registered hook is that release's binary itself, and judges calls with no Node.js or Python to find."""
        hook = json.loads((self.home / ".claude/settings.json").read_bytes())["hooks"]["PreToolUse"][0]["hooks"][0]
        command = [hook["command"], *hook["args"]] if "args" in hook else shlex.split(hook["command"])
        filecmp.clear_cache()
        assert filecmp.cmp(command[0], release.binary, shallow=False), f"{command[0]} is not {release.version}'s binary"
        self._judges_calls(command, self.bare)

    def is_guarded_by_the_plugin(self) -> None:
        """Its PATH has the package's command, and no Node.js."""
        environment = self.bare | {"PATH": str(self.home / "npm/bin")}
        self._judges_calls(["/bin/sh", str(CHECKOUT / "plugin/hooks/run.sh")], environment)

    def _judges_calls(self, command: list[str], environment: dict[str, str]) -> None:
        def judge(line: str) -> str:
            call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}
            return self._start(command, environment, json.dumps({**call, "cwd": str(self.project)}), 0)

        answer = json.loads(judge("rm -rf ~"))["hookSpecificOutput"]
        assert answer["permissionDecision"] == "deny" and "destructive/" in answer["permissionDecisionReason"], answer
        assert judge("ls") == ""


INSTALL = "hookrein install --client claude-code"
DOCTOR = "hookrein doctor --client claude-code"


def upgrades_in_place(install: str, upgrade: str) -> Callable[[User, Release, Release], None]:
    def check(user: User, old: Release, new: Release) -> None:
        user.offer(old)
        user.run(install)
        user.run(INSTALL)
        user.is_guarded_by(old)
        user.offer(new)
        user.run(upgrade)
        user.is_guarded_by(new)
        user.run(DOCTOR)
        if not WINDOWS:
            user.is_guarded_by_the_plugin()

    return check


def outlives_its_cache(runner: str, clear: Callable[[User], object]) -> Callable[[User, Release, Release], None]:
    def check(user: User, old: Release, new: Release) -> None:
        user.offer(old)
        assert "a copy of this binary" in " ".join(user.run(f"{runner} {INSTALL}").split())
        clear(user)
        user.is_guarded_by(old)
        user.offer(new)
        assert "not this binary" in " ".join(user.run(f"{runner} {DOCTOR}", status=1).split())
        user.run(f"{runner} {INSTALL}")
        user.run(f"{runner} {DOCTOR}")
        clear(user)
        user.is_guarded_by(new)
        if not WINDOWS:
            user.is_guarded_by_the_plugin()

    return check


def installs_from_files(user: User, _: Release, new: Release) -> None:
    user.run("npm install --global --offline", *new.packages.glob("*.tgz"))
    user.run(INSTALL)
    user.is_guarded_by(new)


def says_what_is_missing(user: User, _: Release, new: Release) -> None:
    user.offer(new)
    user.run("npm install --prefix . --omit=optional hookrein")
    assert "without --omit=optional" in user.run("npx hookrein --version", status=1)


CHECKS = {
    "uv tool": upgrades_in_place("uv tool install hookrein", "uv tool upgrade hookrein"),
    "pipx": upgrades_in_place("pipx install hookrein", "pipx upgrade hookrein"),
    "npm --global": upgrades_in_place("npm install --global hookrein", "npm install --global hookrein@latest"),
    "uvx": outlives_its_cache("uvx", lambda user: user.run("uv cache clean")),
    "npx": outlives_its_cache("npx --yes", lambda user: shutil.rmtree(user.npm_cache)),
    "npm from files": installs_from_files,
    "npm without its binary": says_what_is_missing,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="for this machine")
    parser.add_argument("out", type=Path, nargs="?", help="an empty folder in which to keep the packages")
    arguments = parser.parse_args()
    reported = subprocess.run([arguments.binary.resolve(), "--version"], capture_output=True, text=True).stdout
    assert reported.split()[1:2] == [VERSION], f"the binary says {reported!r}, and the checkout is {VERSION}"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        new = Release(VERSION, arguments.binary, (arguments.out or folder / "new").resolve())
        # A loader ignores what follows the program, and the two can then be told apart.
        old = Release(OLD_VERSION, folder / "old-binary", folder / "old")
        old.binary.write_bytes(new.binary.read_bytes() + b"old")
        for release in (old, new):
            pack(release.binary, release.version, release.packages)
        for number, (name, check) in enumerate(CHECKS.items()):
            with serving() as registry:
                check(User(folder / f"home {number}", registry), old, new)
            print(f"ok    {name}", flush=True)


if __name__ == "__main__":
    main()
