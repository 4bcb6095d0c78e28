"""Writing a local file in one step, by way of a draft that gives the same access to it.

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
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

NAME = ".zarr-metadata.draft"
_BUSY = f"another run is writing here (if none is, remove {NAME})"


@contextmanager
def replacing(path: str, data: bytes, origin: str | None = None) -> Iterator[None]:
    """Write a draft of the file. It takes the file's place when the block ends without an error.

    A new file has an `origin`, which is the file that it was made from and gets its access from.
    """
    folder = os.path.dirname(path)
    draft = f"{folder}{os.sep}{NAME}"
    if origin is None:
        _remove_old_drafts(folder, data)
    with _created(draft) as file:
        status = os.fstat(file.fileno())
        try:
            is_ours = _lock(file.fileno()) and _is_at(draft, status)
        except OSError:  # this file system has no locks, so no other run removes the draft either
            is_ours = True
        if not is_ours:
            raise OSError(_BUSY)
        try:
            file.write(data)
            file.flush()
            _copy_access(origin or path, draft, status, is_new=origin is not None)
            # Waiting for the disk is most of a write's time. If the power fails, a new file may be
            # empty, but its origin is still there: see `flush_new_files`.
            if origin is None or sys.platform == "win32":
                os.fsync(file.fileno())
            yield
            if sys.platform == "win32":  # which cannot rename an open file
                file.close()
            os.replace(draft, path)
        except BaseException:
            if sys.platform == "win32":
                file.close()
            if _is_at(draft, status):
                os.unlink(draft)
            raise


def flush_new_files() -> None:
    """Wait until new files are on the disk, as they must be before their origins are removed."""
    if sys.platform != "win32":
        os.sync()


def _created(draft: str) -> BinaryIO:
    def create() -> BinaryIO:
        # Until it has the file's permissions, it has none for others, whatever the folder's ACL.
        return open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))

    with suppress(FileExistsError):
        return create()
    remove_if_abandoned(draft)
    try:
        return create()
    except FileExistsError:
        raise OSError(_BUSY) from None


def remove_if_abandoned(draft: str) -> None:
    """Remove a draft if it is sure that its writer is dead."""
    with suppress(OSError):
        if not stat.S_ISREG(os.lstat(draft).st_mode):
            return
        if sys.platform == "win32":  # which refuses while the writer has it open
            os.unlink(draft)
            return
        # NFS locks only a file that is open for writing.
        with open(draft, "r+b" if os.access(draft, os.W_OK) else "rb") as file:
            if _lock(file.fileno()) and _is_at(draft, os.fstat(file.fileno())):
                os.unlink(draft)


def _remove_old_drafts(folder: str, data: bytes) -> None:
    """Remove what a killed run of 0.1.0 left: a file of its naming that holds the start of `data`."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if re.fullmatch(r"\.repair-[a-z0-9_]{8}", entry.name):
                status, path = entry.stat(follow_symlinks=False), Path(entry)
                is_small = stat.S_ISREG(status.st_mode) and 0 < status.st_size <= len(data)
                if is_small and data.startswith(path.read_bytes()):
                    path.unlink()


def _lock(handle: int) -> bool:
    """Lock an open draft. False if another run has it. Another may also have removed it meanwhile."""
    if sys.platform != "win32":
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def _is_at(path: str, status: os.stat_result) -> bool:
    try:
        return os.path.samestat(os.lstat(path), status)
    except FileNotFoundError:
        return False


def _copy_access(old: str, new: str, has: os.stat_result, *, is_new: bool) -> None:
    """Give a file another's owner, group, extended attributes, ACL and mode, or raise `OSError`.

    A new file takes nobody's access away, so it may stay its writer's. Of extended attributes it
    gets only the ACL, since others, such as a checksum, are about the old file.
    """
    wanted = os.stat(old)
    mode = stat.S_IMODE(wanted.st_mode)
    if wanted.st_gid != has.st_gid:
        try:
            os.chown(new, -1, wanted.st_gid)
        except PermissionError:
            if not is_new:
                raise
            mode = mode & ~0o070 | (mode & 0o007) << 3  # the writer's group is like anyone else
    if wanted.st_uid != has.st_uid:
        try:
            os.chown(new, wanted.st_uid, -1)
        except PermissionError:
            # Only root gives files away. Someone who may write the file gains nothing by owning it.
            if not (is_new or os.access(old, os.W_OK)):
                raise
    attributes, inherited = _attributes(old), _attributes(new)
    for name in inherited.keys() - attributes.keys():
        if name.startswith("system."):  # an ACL from the folder's default
            os.removexattr(new, name)
    # The ACL goes last, since it may take away the right to set the others.
    for name in sorted(attributes, key=lambda name: name.startswith("system.")):
        if inherited.get(name) != attributes[name] and (name.startswith("system.") or not is_new):
            os.setxattr(new, name, attributes[name])
    if stat.S_IMODE(os.stat(new).st_mode) != mode:
        os.chmod(new, mode)


def _attributes(path: str) -> dict[str, bytes]:
    """A file's extended attributes, among which is its ACL. Python gives them only on Linux."""
    try:
        names = os.listxattr(path) if hasattr(os, "listxattr") else []
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        names = []
    return {name: os.getxattr(path, name) for name in names}
