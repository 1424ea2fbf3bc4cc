from collections.abc import Iterator
from dataclasses import dataclass

from hookrein import Call, Finding, Policy, attribute, program_of


@dataclass
class Settings:
    advice: str = "Ask the person to release it."


policy = Policy("{{name}}", "0.1.0", Settings, triggers=["program:npm"])


@policy.rule("deny")
def publish(call: Call, settings: Settings) -> Iterator[Finding]:
    """Publishing a package to npm."""
    for effect in call.effects:
        if attribute(effect, "via") == "publish" and program_of(call, effect) == "npm":
            yield Finding(effect.target.resolved, f"Do not publish. {settings.advice}")


WitWorld = policy.export()
