"""While the tests are failing, an edit that takes assertions out of a file is put to the person."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from hookrein import Call, Finding, Policy, details, events, text


@dataclass
class Settings:
    runners: list[str] = field(default_factory=lambda: ["pytest"])
    marker: str = "assert"


policy = Policy("keep-assertions", "0.1.0", Settings, triggers=["action:modify"], needs=["history"])


@policy.rule("ask")
def weakened(call: Call, settings: Settings) -> Iterator[Finding]:
    """An edit removes assertions while the tests are failing."""
    for change in details.changes():
        before, after = text(change.before), text(change.after)
        if before is None or after is None:
            continue
        lost = before.count(settings.marker) - after.count(settings.marker)
        if lost > 0 and any(run.outcome == "failed" for run in events(1, program=settings.runners)):
            yield Finding(change.path, f"The tests fail, and this removes {lost} of their assertions. Fix the code.")


WitWorld = policy.export()
