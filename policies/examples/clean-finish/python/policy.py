"""Work is handed over tested, without debugging lines and without draft commits. It has a rule for each event."""

from collections.abc import Iterator
from dataclasses import dataclass

from hookrein import Call, CallResult, Finding, Policy, Turn, attribute, committed_text, events, git, read_text


@dataclass
class Settings:
    runner: str = "pytest"
    marker: str = "breakpoint()"
    draft: str = "WIP"


triggers = ["attribute:via=push", "event:after-call & changed:.py"]
policy = Policy("clean-finish", "0.1.0", Settings, triggers=triggers, needs=["history", "files"])


@policy.rule("ask")
def draft(call: Call, settings: Settings) -> Iterator[Finding]:
    """A push would send a draft commit."""
    for push in call.effects:
        if attribute(push, "via") == "push" and push.target.kind == "remote":
            for commit in git.commits_to_push(call.cwd, push.target.resolved, "HEAD"):
                if commit.message.startswith(settings.draft):
                    first = next(iter(git.paths_of_commit(call.cwd, commit.id)), "nothing")
                    fix = "Amend" if commit == git.head(call.cwd) else "Squash"
                    yield Finding(commit.id, f"This would push a draft, which changes {first}. {fix} that commit.")


@policy.after_call()
def debugging(call: Call, result: CallResult, settings: Settings) -> Iterator[Finding]:
    """A call left a debugging line in a file."""
    for file in result.changed or []:
        if file.path.endswith(".py") and file.action != "delete":
            before = committed_text(file.path) or ""
            if settings.marker in read_text(file.path) and settings.marker not in before:
                yield Finding(file.path, f"The file now has `{settings.marker}`. Take it out before you finish.")


@policy.end_of_turn("deny")
def untested(turn: Turn, settings: Settings) -> Iterator[Finding]:
    """The tests have not passed since the last edit."""
    for edit in events(1, kind=["edit", "write"], outcome="ok"):
        if not events(1, program=settings.runner, outcome="ok", after=str(edit.number)):
            yield Finding(settings.runner, f"Run {settings.runner}, and fix what fails.")


WitWorld = policy.export()
