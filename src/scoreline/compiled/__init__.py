"""The one way that loops are compiled: cached on disk, and free of the interpreter lock."""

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


def inner(function: F) -> F:
    """A step of a kernel. It makes no array, and compiles more quickly."""
    return cast(F, register_jitable(**_OPTIONS, **internals.NO_ARRAYS)(function))


def inlined(function: F) -> F:
    """As `inner`, for a short step with many arguments, which cost more to pass than to use."""
    options = {**_OPTIONS, **internals.NO_ARRAYS, "forceinline": True}
    return cast(F, register_jitable(**options)(function))


def kernel(function: F) -> F:
    """Compile a loop on first use."""
    makes = {"empty", "zeros", "copy"} & set(function.__code__.co_names)
    dispatcher = numba.njit(
        function, nogil=True, **_OPTIONS, **({} if makes else internals.NO_ARRAYS)
    )
    if is_jitted(dispatcher):  # it is not under NUMBA_DISABLE_JIT
        internals.attach(dispatcher, KernelCache(function))
    return cast(F, dispatcher)


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        if not self.said and function.__module__.startswith("scoreline"):
            self.said = True
            when = (
                "on the first run only."
                if is_writable(function)
                else "on every run until NUMBA_CACHE_DIR names a folder that you can write."
            )
            logging.getLogger("scoreline").info(
                "Compiling for this machine. It takes some seconds, %s", when
            )

    def on_end(self, compilation: Any) -> None:
        """Numba's listeners must have this method."""


event.register("numba:compile", _FirstRunNotice())
