"""Keeps a fork out of the middle of another thread's import of this package.

The child would wait forever for that import's lock. Python has no public name for those locks.
"""

import importlib
import os
import sys
import threading
from typing import Any

# This package, its aliases, and what it imports only when a model needs it.
_PACKAGES = {"twite", "ai_edge_litert", "tflite_runtime", "ml_dtypes", "zlib"}

_machinery: Any = importlib.import_module("importlib._bootstrap")


def _importers() -> dict[str, int]:
    """The thread that is importing each module, apart from this one."""
    locks = {name: lock() for name, lock in _machinery._module_locks.copy().items()}
    owners = {name: lock and lock.owner for name, lock in locks.items()}
    return {
        name: owner for name, owner in owners.items() if owner not in (None, threading.get_ident())
    }


def _ours(importers: dict[str, int]) -> list[str]:
    return [name for name in importers if name.partition(".")[0] in _PACKAGES]


def _await_imports() -> None:
    for name in _ours(_importers()):
        _machinery._lock_unlock_module(name)


def _forget_imports() -> None:
    """One may have begun since the wait. The child starts it again."""
    importers = _importers()
    gone = {importers[name] for name in _ours(importers)}
    for name, thread in importers.items():
        if thread in gone:
            del _machinery._module_locks[name]
            sys.modules.pop(name, None)


def guard_imports() -> None:
    os.register_at_fork(before=_await_imports, after_in_child=_forget_imports)
