"""Write hookrein policies in Python: make a `Policy`, and give it a function for each rule.

`details`, `history`, `files`, `git` and `undo` are the contract's imports, as `wit/` documents them. One that has no
answer raises `Err`, whose `value` is the problem.
"""

import io
import json
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import hookrein_settings
from componentize_py_types import Err
from wit_world.imports import details, diagnostics, files, git, history, types, undo
from wit_world.imports.types import Call, CallResult, Command, Effect, Turn

__all__ = [
    "Call",
    "CallResult",
    "Command",
    "Effect",
    "Err",
    "Finding",
    "Policy",
    "Turn",
    "attribute",
    "commands_of",
    "committed_text",
    "details",
    "events",
    "files",
    "git",
    "history",
    "operands",
    "path_changes",
    "program_of",
    "read_text",
    "text",
    "undo",
]

Level = Literal["context", "ask", "deny"]
S = TypeVar("S")
F = TypeVar("F", bound=Callable[..., Any])
_Event = Literal["before-call", "after-call", "end-of-turn"]


class Finding(NamedTuple):
    """What a rule yields. The message tells the agent what is wrong and what to do instead."""

    target: str
    message: str
    level: Level | None = None


Check = Callable[[Call, S], Iterable[Finding]]
AfterCallCheck = Callable[[Call, CallResult, S], Iterable[Finding]]
EndOfTurnCheck = Callable[[Turn, S], Iterable[Finding]]


class Policy(Generic[S]):
    """`settings` is a dataclass, or `object` for none. `triggers` and `needs` are as in `wit/policy.wit`."""

    def __init__(
        self,
        name: str,
        version: str,
        settings: type[S],
        *,
        triggers: Iterable[str] = (),
        needs: Iterable[Literal["history", "files"]] = (),
    ) -> None:
        schema = json.dumps(hookrein_settings.schema(settings))
        self._description = types.Description(name, version, schema, list(needs))
        self._settings = settings
        self._triggers = list(triggers)
        self._rules: list[tuple[_Event, types.Rule, Callable[..., Iterable[Finding]]]] = []

    def rule(
        self,
        level: Level | Literal["off"],
        *,
        explanation: str = "",
        always_asks: bool = False,
        **profiles: Level | Literal["off"],
    ) -> Callable[[Check[S]], Check[S]]:
        """Makes a function a rule. Its name, with dashes, is the id, and its docstring the meaning.

        `flow=` and `strict=` give its level in those profiles. `explanation` is a longer account for `hookrein rule`:
        what it catches, why, and what to do instead. With `always_asks`, an approval is never remembered.
        """
        return self._register("before-call", level, explanation, always_asks, profiles)

    def after_call(
        self, level: Literal["context", "off"] = "context", *, explanation: str = "", **profiles: Level | Literal["off"]
    ) -> Callable[[AfterCallCheck[S]], AfterCallCheck[S]]:
        """Like `rule`, for a call that has run. The agent reads each finding beside the result."""
        return self._register("after-call", level, explanation, False, profiles)

    def end_of_turn(
        self, level: Level | Literal["off"], *, explanation: str = "", **profiles: Level | Literal["off"]
    ) -> Callable[[EndOfTurnCheck[S]], EndOfTurnCheck[S]]:
        """Like `rule`, as the agent is about to hand back. A deny sends it back, and the rest is told to the person."""
        return self._register("end-of-turn", level, explanation, False, profiles)

    def _register(
        self, event: _Event, level: str, explanation: str, always_asks: bool, profiles: Mapping[str, str]
    ) -> Callable[[F], F]:
        def register(check: F) -> F:
            default = None if level == "off" else types.Level[level.upper()]
            attributes = [types.Attribute(*preset) for preset in profiles.items()]
            if explanation:
                attributes.append(types.Attribute("explanation", explanation))
            if always_asks:
                attributes.append(types.Attribute("always-asks", "true"))
            meaning = " ".join((check.__doc__ or "").split())
            rule = types.Rule(check.__name__.replace("_", "-"), meaning, default, attributes)
            self._rules.append((event, rule, check))
            return check

        return register

    def export(self) -> type:
        """The class that componentize-py looks for: end policy.py with `WitWorld = policy.export()`."""
        exports = {
            "describe": lambda _: self._description,
            "configure": self._configure,
            "evaluate": lambda _, call, settings: self._judge("before-call", settings, call),
            "after_call": lambda _, call, result, settings: self._judge("after-call", settings, call, result),
            "end_of_turn": lambda _, turn, settings: self._judge("end-of-turn", settings, turn),
        }
        return type("WitWorld", (), exports)

    def _configure(self, settings: str) -> types.Configuration:
        try:
            self._read(settings)
        except ValueError as error:
            raise Err(str(error)) from error
        triggers = _triggers_for([event for event, _, _ in self._rules], self._triggers)
        return types.Configuration([rule for _, rule, _ in self._rules], triggers)

    def _judge(self, event: _Event, settings: str, *subject: object) -> types.Judgement:
        judgement = types.Judgement([], None)
        values = self._read(settings)
        for rule, check in ((rule, check) for own, rule, check in self._rules if own == event):
            try:
                for target, message, level in check(*subject, values):
                    chosen = types.Level[level.upper()] if level else rule.level or types.Level.CONTEXT
                    judgement.findings.append(types.Finding(rule.id, chosen, str(target), str(message)))
            except Err as problem:
                # A recording has no files, and that is no fault.
                if problem.value.kind != "unavailable":
                    judgement.unjudged = problem.value.message
            except Exception as error:  # noqa: BLE001 (the other rules' findings must still count)
                judgement.unjudged = f"{type(error).__name__}: {error}"
                print(_trace(error) + judgement.unjudged)
        sys.stdout.flush()
        return judgement

    def _read(self, settings: str) -> S:
        # Not on import, which happens at build time, when there is no host.
        sys.stdout = sys.stderr = _Log()
        values: S = hookrein_settings.read(self._settings, json.loads(settings))
        return values


def _triggers_for(wanted: list[_Event], given: list[str]) -> list[str]:
    """An event that has a rule and no trigger gets the calls that the plain triggers match, or every turn."""
    plain = [trigger for trigger in given if "event:" not in trigger]
    triggers = list(given)
    for event in dict.fromkeys(wanted):
        own = f"event:{event}"
        if any(own in trigger for trigger in given):
            continue
        if event == "after-call" and plain:
            triggers += [f"{own} & {trigger}" for trigger in plain]
        elif event != "before-call" or not plain:
            triggers.append(own)
    if triggers == ["event:before-call"]:
        return []
    return [trigger for trigger in triggers if "before-call" in wanted or not wanted or trigger not in plain]


class _Log(io.TextIOBase):
    """Hands each printed line to the host."""

    line = ""

    def write(self, text: str) -> int:
        *lines, self.line = (self.line + text).split("\n")
        for line in lines:
            diagnostics.log(line)
        return len(text)

    def flush(self) -> None:
        if self.line:
            self.write("\n")


def _trace(error: Exception) -> str:
    # `traceback.format_exc` would open source files and import modules, and a component can do neither.
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][1:]
    return "".join(f"{code.co_filename.rpartition('/')[2]}:{line} in {code.co_name}\n" for code, line in frames)


def _program(command: Command) -> str:
    return command.argv[0].rpartition("/")[2] if command.argv else ""


def attribute(record: Effect | Command | history.Event, name: str) -> str | None:
    """The first value of an attribute. A flag has the value `"true"`."""
    return next((each.value for each in record.attributes if each.name == name), None)


def program_of(call: Call, effect: Effect) -> str | None:
    """The program that causes an effect, without its folder."""
    return None if effect.command is None else _program(call.commands[effect.command])


def commands_of(call: Call, program: str) -> Iterator[Command]:
    """The commands that run this program, from whatever folder."""
    return (command for command in call.commands if _program(command) == program)


def operands(command: Command) -> list[str]:
    """The arguments that do not start with a dash, and all after `--`. An option's separate value is among them."""
    end = command.argv.index("--") if "--" in command.argv else len(command.argv)
    return [word for word in command.argv[1:end] if not word.startswith("-")] + command.argv[end + 1 :]


def path_changes(call: Call) -> Iterator[Effect]:
    """The effects that change something on this file system."""
    changing = ("create", "modify", "delete", "move", "link", "chmod")
    return (effect for effect in call.effects if effect.action in changing and effect.target.kind == "path")


def text(content: details.Content) -> str | None:
    """A change's `before` or `after`, if there is a file and it is known."""
    return content.value if isinstance(content, details.Content_Text) else None


def read_text(path: str) -> str:
    """A file as UTF-8, without a byte order mark. Other bytes are the problem `invalid`."""
    return _decode(files.read(path), path)


def committed_text(path: str) -> str | None:
    """Like `read_text`, as `HEAD` has the file. None if it has no such file."""
    content = git.committed_content(path)
    return None if content is None else _decode(content, path)


def _decode(content: bytes, path: str) -> str:
    try:
        return content.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise Err(types.Problem("invalid", f"{path} is not UTF-8 text")) from None


def events(limit: int, **wanted: str | Iterable[str]) -> list[history.Event]:
    """The newest events that match one value of each name: `events(1, program=["pytest", "tox"], outcome="ok")`."""
    lists = {name: [values] if isinstance(values, str) else values for name, values in wanted.items()}
    return history.events([types.Attribute(name, value) for name in lists for value in lists[name]], None, limit)
