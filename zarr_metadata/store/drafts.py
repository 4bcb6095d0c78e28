"""Replacing a local file in one step, by way of a draft that gives the same access to it.

A draft has one fixed name, so that a leftover is found without listing every array's chunks. Its writer
holds a lock on it, which the system drops when the writer dies. Only the holder of that lock
renames or removes it.
"""

import errno
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

NAME = ".zarr-metadata.draft"
_BUSY = f"another run is writing here (if none is, remove {NAME})"


@contextmanager
def replacing(path: Path, data: bytes) -> Iterator[None]:
    """Write a draft of the file. It takes the file's place when the block ends without an error."""
    draft = path.with_name(NAME)
    remove_if_abandoned(draft)
    _remove_old_drafts(path.parent, data)
    try:
        # Until it has the file's permissions, it has none for others, whatever the folder's ACL.
        file = open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    except FileExistsError:
        raise OSError(_BUSY) from None
    with file:
        try:
            is_ours = _lock(file.fileno(), draft)
        except OSError:  # this file system has no locks, so no other run removes the draft either
            is_ours = True
        if not is_ours:
            raise OSError(_BUSY)
        status = os.fstat(file.fileno())
        try:
            file.write(data)
            file.flush()
            _copy_access(path, draft)
            os.fsync(file.fileno())
            yield
            if sys.platform == "win32":  # which cannot rename an open file
                file.close()
            os.replace(draft, path)
        finally:
            if sys.platform == "win32":
                file.close()
            if _is_at(draft, status):
                draft.unlink()


def remove_if_abandoned(draft: Path) -> None:
    """Remove a draft if it is sure that its writer is dead."""
    with suppress(OSError):
        if not stat.S_ISREG(draft.lstat().st_mode):
            return
        if sys.platform == "win32":  # which refuses while the writer has it open
            draft.unlink()
            return
        # NFS locks only a file that is open for writing.
        with draft.open("r+b" if os.access(draft, os.W_OK) else "rb") as file:
            if _lock(file.fileno(), draft):
                draft.unlink()


def _remove_old_drafts(folder: Path, data: bytes) -> None:
    """Remove what a killed run of 0.1.0 left: a file of its naming that holds the start of `data`."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if re.fullmatch(r"\.repair-[a-z0-9_]{8}", entry.name):
                status, path = entry.stat(follow_symlinks=False), Path(entry)
                is_small = stat.S_ISREG(status.st_mode) and 0 < status.st_size <= len(data)
                if is_small and data.startswith(path.read_bytes()):
                    path.unlink()


def _lock(handle: int, draft: Path) -> bool:
    """Lock an open draft. False if another run has it, or has removed it meanwhile."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return _is_at(draft, os.fstat(handle))


def _is_at(path: Path, status: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.lstat(), status)
    except FileNotFoundError:
        return False


def _copy_access(old: Path, new: Path) -> None:
    """Give a file another's owner, group, extended attributes, ACL and mode, or raise `OSError`."""
    wanted, has = old.stat(), new.stat()
    if wanted.st_gid != has.st_gid:
        os.chown(new, -1, wanted.st_gid)
    if wanted.st_uid != has.st_uid:
        try:
            os.chown(new, wanted.st_uid, -1)
        except PermissionError:
            # Only root gives files away. Someone who may write the file gains nothing by owning it.
            if not os.access(old, os.W_OK):
                raise
    attributes, inherited = _attributes(old), _attributes(new)
    for name in inherited.keys() - attributes.keys():
        if name.startswith("system."):  # an ACL from the folder's default
            os.removexattr(new, name)
    # The ACL goes last, since it may take away the right to set the others.
    for name in sorted(attributes, key=lambda name: name.startswith("system.")):
        if inherited.get(name) != attributes[name]:
            os.setxattr(new, name, attributes[name])
    if new.stat().st_mode != wanted.st_mode:
        new.chmod(stat.S_IMODE(wanted.st_mode))


def _attributes(path: Path) -> dict[str, bytes]:
    """A file's extended attributes, among which is its ACL. Python gives them only on Linux."""
    try:
        names = os.listxattr(path) if hasattr(os, "listxattr") else []
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        names = []
    return {name: os.getxattr(path, name) for name in names}
