"""The platforms that have packages, and which of them a binary was built for."""

import struct
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Platform:
    # As Node.js names them.
    os: str
    cpu: str
    # A wheel's platform tags.
    tags: tuple[str, ...]

    @property
    def npm_name(self) -> str:
        return f"@hookrein/{self.os}-{self.cpu}"

    @property
    def program(self) -> str:
        return "hookrein.exe" if self.os == "win32" else "hookrein"


def _linux(cpu: str, machine: str) -> Platform:
    """A static binary needs no C library, so it suits glibc and musl alike."""
    return Platform("linux", cpu, tuple(f"{libc}_{machine}" for libc in ("manylinux_2_17", "musllinux_1_1")))


# By the format of the executable and the number that it has for the processor.
PLATFORMS = {
    ("elf", 62): _linux("x64", "x86_64"),
    ("elf", 183): _linux("arm64", "aarch64"),
    # scripts/release-archive sets this oldest version of macOS.
    ("mach-o", 0x0100_0007): Platform("darwin", "x64", ("macosx_11_0_x86_64",)),
    ("mach-o", 0x0100_000C): Platform("darwin", "arm64", ("macosx_11_0_arm64",)),
    ("pe", 0x8664): Platform("win32", "x64", ("win_amd64",)),
}

_HEADER_BYTES = 1 << 16
_PT_INTERP = 3


def _header(binary: Path) -> bytes:
    with binary.open("rb") as file:
        return file.read(_HEADER_BYTES)


def platform_of(binary: Path) -> Platform:
    """Read from the file, so that a package cannot be labelled for another platform than its binary."""
    header = _header(binary)
    key = ("", 0)
    if header.startswith(b"\x7fELF\x02\x01"):
        key = ("elf", int.from_bytes(header[18:20], "little"))
    elif header.startswith(b"\xcf\xfa\xed\xfe"):
        key = ("mach-o", int.from_bytes(header[4:8], "little"))
    elif header.startswith(b"MZ"):
        machine = int.from_bytes(header[60:64], "little") + len(b"PE\0\0")
        key = ("pe", int.from_bytes(header[machine : machine + 2], "little"))
    if key not in PLATFORMS:
        known = ", ".join(f"{platform.os}-{platform.cpu}" for platform in PLATFORMS.values())
        raise ValueError(f"{binary} is not a program for any of {known}")
    return PLATFORMS[key]


def needs_loader(binary: Path) -> bool:
    """Whether it is a Linux program that depends on the C library of the machine that built it."""
    header = _header(binary)
    if not header.startswith(b"\x7fELF"):
        return False
    try:
        start, size, count = struct.unpack_from("<32xQ14xHH", header)
        return any(struct.unpack_from("<I", header, start + index * size) == (_PT_INTERP,) for index in range(count))
    except struct.error:
        raise ValueError(f"{binary} is cut short") from None
