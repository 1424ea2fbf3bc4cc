from collections.abc import Iterator
from dataclasses import dataclass

from hookrein import Call, Finding, Policy, commands_of, operands


@dataclass
class Settings:
    advice: str = "Ask the person to release it."


policy = Policy("{{name}}", "0.1.0", Settings, triggers=["program:npm"])


@policy.rule("deny")
def publish(call: Call, settings: Settings) -> Iterator[Finding]:
    """Publishing a package to npm."""
    for command in commands_of(call, "npm"):
        if operands(command)[:1] == ["publish"]:
            yield Finding(command.cwd, f"Do not publish. {settings.advice}")


WitWorld = policy.export()
