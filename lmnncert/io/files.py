"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from lmnn_verify.input.errors import InputError

ACL = "system.posix_acl_access"


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only when the block ends without an error.

    Those who could read the old file can read the new one, as far as the system allows, and nobody else can.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        old = target.stat() if target.exists() else None
        # Whoever opens the draft now may read it for good, so it starts out private.
        opener = partial(os.open, mode=0o600 if old else 0o666)
        with open(draft, "xb", opener=opener) as file:
            if old:
                _copy_access(target, old, file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        if draft.exists():
            draft.unlink()


def _copy_access(target: Path, old: os.stat_result, draft: int) -> None:
    """Give the draft the target's owner, group and permissions. If one is refused, it stays more private."""
    if sys.platform == "win32":
        return  # there a new file takes its folder's permissions
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):
            os.fchown(draft, owner, group)
    with suppress(OSError):
        mode, acl = old.st_mode & 0o777, _acl(target)
        if os.fstat(draft).st_gid != old.st_gid:
            # Other people are now the group, so it and the rest get only what both had.
            shared = 0 if acl else (mode >> 3) & mode & 0o7
            mode, acl = (mode & 0o700) | (shared << 3) | shared, None
        if sys.platform == "linux":
            if acl:
                os.setxattr(draft, ACL, acl)
            elif _acl(draft):  # the folder's default, which the target does not have
                os.removexattr(draft, ACL)
        os.fchmod(draft, mode)


def _acl(file: Path | int) -> bytes | None:
    """Linux's list of further readers. With one, the mode's group bits are only a limit on them."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.getxattr(file, ACL)
    return None


def require_writable(output: str | os.PathLike[str] | None, *inputs: str | None) -> None:
    """Refuse an output path now, rather than after the work is done."""
    if output is None:
        return
    folder = os.path.dirname(os.path.realpath(output))
    if os.path.isdir(output) or not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {output}: it must be a file in a folder that exists and is writable")
    if os.path.exists(output) and any(
        p and os.path.exists(p) and os.path.samefile(p, output) for p in inputs
    ):
        raise InputError(f"cannot write {output}: it is also the input, which would be lost")
