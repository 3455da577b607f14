"""Atomic file replacement that preserves the replaced file's permissions."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from suiko.errors import SuikoError

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_writable(path: Path) -> None:
    """Raise SuikoError if `path` exists and is not a writable regular file."""
    if not path.exists():
        return
    if not path.is_file():
        raise SuikoError(f"{path} is not a regular file; name another output")
    # For root, os.access is true whatever the mode.
    if not path.stat().st_mode & _WRITE_BITS or not os.access(path, os.W_OK):
        raise SuikoError(f"{path} is read-only; make it writable, or name another output")


def touch_with_permissions(path: Path, reference_path: Path) -> None:
    """Create `path` if it is missing, and give it the owner, group and mode of `reference_path` if that exists."""
    if not reference_path.exists():
        path.touch()
        return
    reference = reference_path.stat()
    mode = stat.S_IMODE(reference.st_mode)
    path.touch(mode=stat.S_IRUSR | stat.S_IWUSR)
    if hasattr(os, "chown"):
        with suppress(OSError):  # Only root can change the owner.
            os.chown(path, -1, reference.st_gid)
            os.chown(path, reference.st_uid, -1)
    if path.stat().st_gid != reference.st_gid:
        # Another group gets no more access than other users have.
        other_bits_as_group_bits = (mode & stat.S_IRWXO) << 3
        mode &= ~stat.S_IRWXG | other_bits_as_group_bits
    with suppress(PermissionError):  # FAT and some network file systems have no modes.
        path.chmod(mode)


def replace_file(source_path: Path, target_path: Path) -> None:
    """Move `source_path` over `target_path`, or over its target if it is a symlink, and preserve the permissions."""
    target_path = target_path.resolve()
    check_writable(target_path)
    touch_with_permissions(source_path, target_path)
    with source_path.open("r+b") as source_file:
        os.fsync(source_file.fileno())
    source_path.replace(target_path)


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield an empty temporary file, and move it over `path` if the block raises no exception."""
    check_writable(path)
    directory = path.resolve().parent
    directory.mkdir(parents=True, exist_ok=True)
    temporary_path = directory / f".{os.getpid()}.{path.name}"
    try:
        touch_with_permissions(temporary_path, path)
        yield temporary_path
        replace_file(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace `path` atomically with `text` in UTF-8, without translating line ends."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8", newline="")


@contextmanager
def acquire_file_lock(path: Path) -> Iterator[None]:
    """Lock `path` for the block, or raise SuikoError if it is locked. The lock is released if the process dies."""
    from filelock import FileLock, Timeout

    lock_path = path.with_name(f".{path.name}.lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(lock_path, blocking=False):
            try:
                yield
            finally:
                with suppress(OSError):
                    lock_path.unlink()
    except Timeout:
        raise SuikoError(f"another suiko is writing {path}; wait for it, or name another output") from None
