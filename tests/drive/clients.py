"""How each client is pointed at the scripted model and given its hooks.

The driver's own settings travel by flag or in the work folder, so that a home's settings files stay as they were.
"""

import json
import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import wire
from script import PROMPT, Json

HERE = Path(__file__).resolve().parent
DUMMY_KEY = "dummy-key-for-the-scripted-model"
MCP_SERVER = {"command": sys.executable, "args": [str(HERE / "mcp_echo.py")]}
STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


@dataclass(frozen=True)
class Run:
    work: Path
    home: Path
    project: Path
    url: str
    mode: str | None
    mcp: bool
    extra_args: list[str]

    @property
    def events(self) -> Path:
        return self.work / "events.jsonl"

    def observer(self) -> Json:
        return hook_groups(shlex.join([sys.executable, "-S", str(HERE / "observe.py"), str(self.events)]))


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]


@dataclass(frozen=True)
class Client:
    api: wire.Api
    launch: Callable[[Run], Launch]
    # How the result starts for calls that run without a post-tool event under their own id.
    success: tuple[str, ...] = ()


def hook_groups(command: str) -> Json:
    return [{"matcher": "*", "hooks": [{"type": "command", "command": command}]}]


def write_json(path: Path, value: Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2) + "\n")


def toml(value: Json) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def claude_code(run: Run) -> Launch:
    settings: Json = {
        "hooks": dict.fromkeys(["PreToolUse", "PostToolUse", "PostToolUseFailure"], run.observer()),
        "skipWebFetchPreflight": True,
    }
    argv = [
        "claude",
        "-p",
        PROMPT,
        "--output-format",
        "stream-json",
        "--verbose",
        "--settings",
        json.dumps(settings),
        "--permission-mode",
        run.mode or "manual",
    ]
    if not run.mode:
        argv += ["--allowedTools", "Bash,Read,Write,Edit,NotebookEdit,Glob,Grep,WebFetch,Agent,mcp__demo"]
    if run.mcp:
        argv += ["--mcp-config", json.dumps({"mcpServers": {"demo": MCP_SERVER}})]
    return Launch(
        argv + run.extra_args,
        {
            "ANTHROPIC_BASE_URL": run.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
    )


def codex(run: Run) -> Launch:
    (run.home / ".codex").mkdir(exist_ok=True)
    config: Json = {
        "model_provider": "scripted",
        "model_providers.scripted": {
            "name": "scripted",
            "base_url": f"{run.url}/v1",
            "wire_api": "responses",
            "env_key": "SCRIPTED_API_KEY",
        },
        "projects": {str(run.project): {"trust_level": "trusted"}},
        "hooks.PreToolUse": run.observer(),
        "hooks.PostToolUse": run.observer(),
        "analytics.enabled": False,
        "check_for_update_on_startup": False,
        "features.plugins": False,
        "features.apps": False,
        "features.daemon_auto_start": False,
        "features.daemon_updates": False,
    }
    if run.mcp:
        config["mcp_servers.demo"] = {**MCP_SERVER, "required": True, "default_tools_approval_mode": "approve"}
    argv = [
        "codex",
        "exec",
        "--json",
        "--skip-git-repo-check",
        "--dangerously-bypass-hook-trust",
        "--sandbox",
        run.mode or "danger-full-access",
    ]
    for key, value in config.items():
        argv += ["-c", f"{key}={toml(value)}"]
    return Launch([*argv, *run.extra_args, PROMPT], {"SCRIPTED_API_KEY": DUMMY_KEY})


def gemini_cli(run: Run) -> Launch:
    """No flag adds settings, and the system file must be root's: so the client gets an extended copy of the home's."""
    original = run.home / ".gemini/settings.json"
    settings: Json = json.loads(STRING_OR_COMMENT.sub(r"\1", original.read_text())) if original.exists() else {}
    for event in "BeforeTool", "AfterTool":
        settings.setdefault("hooks", {}).setdefault(event, []).extend(run.observer())
    settings.setdefault("security", {})["auth"] = {"selectedType": "gemini-api-key"}
    settings.setdefault("general", {}).update(enableAutoUpdate=False, enableAutoUpdateNotification=False)
    settings.update(privacy={"usageStatisticsEnabled": False}, telemetry={"enabled": False})
    if run.mcp:
        settings.setdefault("mcpServers", {})["demo"] = MCP_SERVER
    copy = run.home / "gemini-home"
    write_json(copy / ".gemini/settings.json", settings)
    argv = [
        "gemini",
        "-p",
        PROMPT,
        "--output-format",
        "stream-json",
        "--model",
        "gemini-2.5-pro",
        "--approval-mode",
        run.mode or "yolo",
    ]
    return Launch(
        argv + run.extra_args,
        {
            "GOOGLE_GEMINI_BASE_URL": run.url,
            "GEMINI_API_KEY": DUMMY_KEY,
            "GEMINI_CLI_HOME": str(copy),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        },
    )


CLIENTS = {
    "claude-code": Client(wire.Anthropic(), claude_code),
    "codex": Client(wire.OpenAi(), codex, ("Wall time", "Script completed")),
    "gemini-cli": Client(wire.Gemini(), gemini_cli),
}
