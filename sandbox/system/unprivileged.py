"""Runs a program that must not have root's rights, such as a database server, even where we are root."""

import ctypes
import os
from pathlib import Path

NOBODY = 65534
CLONE_NEWUSER = 0x10000000


class Unprivileged:
    """It is our own user, unless that is root. Then it is `nobody`.

    A confined root has no capabilities, and so cannot become another user. It is `nobody` in a user namespace.
    """

    def __init__(self, private_folder: Path) -> None:
        """The user may pass through that folder, to what it is given there."""
        self._is_root = os.geteuid() == 0
        self._changes_user = self._is_root and _let_nobody_through(private_folder)

    def give(self, folder: Path) -> None:
        """Makes the user the owner of the folder and of all that is in it."""
        if not self._changes_user:
            return
        for path in (folder, *folder.rglob("*")):
            if path.lstat().st_uid != NOBODY:
                os.lchown(path, NOBODY, NOBODY)

    def become(self) -> None:
        """Call it in a forked process, before that starts the program. Raises OSError."""
        if self._changes_user:
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        elif self._is_root and ctypes.CDLL(None).unshare(CLONE_NEWUSER) != 0:
            raise PermissionError("user namespaces are not allowed")


def _let_nobody_through(folder: Path) -> bool:
    try:
        os.chown(folder, -1, NOBODY)
    except OSError:
        return False
    folder.chmod(0o710)
    return True
