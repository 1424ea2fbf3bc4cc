"""Runs a client to its end, with no input or in a terminal, and leaves none of its processes behind."""

import contextlib
import fcntl
import os
import select
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROWS, COLUMNS = 50, 160

# Seconds between presses of Enter, and that a client in a terminal is left running once its work is done.
KEY_INTERVAL = 1.0
GRACE = 3.0


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]
    cwd: Path
    # The folder for the files `stdout` and `stderr`.
    output: Path
    timeout: float


def descendants(root: int) -> list[int]:
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    found = [root]
    for parent in found:
        found.extend(pid for pid, ppid in pairs if ppid == parent)
    return found


@contextlib.contextmanager
def started(launch: Launch, stdin: int, stdout: int) -> Iterator[subprocess.Popen[bytes]]:
    with (launch.output / "stderr").open("w") as stderr:
        child = subprocess.Popen(
            launch.argv,
            cwd=launch.cwd,
            env=launch.env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        yield child
    finally:
        # Clients start hooks and shells in groups of their own, which the signal to this group would miss.
        for pid in descendants(child.pid) if child.poll() is None else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def headless(launch: Launch) -> int | None:
    """The client's exit status, or None if it had to be stopped."""
    with (launch.output / "stdout").open("w") as stdout, started(launch, subprocess.DEVNULL, stdout.fileno()) as child:
        try:
            return child.wait(launch.timeout)
        except subprocess.TimeoutExpired:
            return None


def in_terminal(launch: Launch, is_waiting: Callable[[], bool], is_done: Callable[[], bool]) -> int | None:
    """Plays a person who presses Enter, and so says yes, while a call waits. It gives 0 once the work is done."""
    keyboard, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
    end, pressed, status = time.monotonic() + launch.timeout, time.monotonic(), None
    with (launch.output / "stdout").open("wb") as screen, started(launch, terminal, terminal) as child:
        while child.poll() is None and (now := time.monotonic()) < end:
            if select.select([keyboard], [], [], 0.1)[0]:
                screen.write(os.read(keyboard, 1 << 16))
            if is_waiting() and now > pressed + KEY_INTERVAL:
                os.write(keyboard, b"\r")
                pressed = now
            if status is None and is_done():
                end, status = now + GRACE, 0
        return status if child.returncode is None else child.returncode
