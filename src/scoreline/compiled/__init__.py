"""The one way that loops are compiled: cached on disk, and free of the interpreter lock.

Compiled code makes no arrays, and a kernel calls no other kernel. So it is quicker to compile, to
load and to call. For a step that Python calls too, write `name = kernel(step)`.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted, register_jitable

from scoreline.compiled import internals
from scoreline.compiled.cache import KernelCache, is_writable

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, but NaN and infinity are kept.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}, **internals.OPTIONS}


def kernel(function: F) -> F:
    """Compile a loop on first use."""
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    if is_jitted(dispatcher):  # it is not under NUMBA_DISABLE_JIT
        internals.attach(dispatcher, KernelCache(function))
    return cast(F, dispatcher)


def inner(function: F) -> F:
    """A step of a kernel. Called from Python, it is not compiled."""
    return cast(F, register_jitable(**_OPTIONS)(function))


def inlined(function: F) -> F:
    """A step that is written into its caller. That pays if it has one caller, and calls others."""
    return cast(F, numba.njit(function, inline="always", **_OPTIONS))


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        if not self.said and function.__module__.startswith("scoreline"):
            self.said = True
            kept = is_writable(function)
            logging.getLogger(__name__).log(
                logging.INFO if kept else logging.WARNING,
                "Compiling for this machine. It takes some seconds, %s",
                "on the first run only."
                if kept
                else "on every run until NUMBA_CACHE_DIR names a folder that you can write.",
            )

    def on_end(self, compilation: Any) -> None:
        """Numba's listeners must have this method."""


event.register("numba:compile", _FirstRunNotice())
