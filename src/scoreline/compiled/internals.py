"""All that is used of Numba beyond its documented interface.

If a release changes what `attach`, `dump` or `load` use, kernels compile on every run. The
shortcuts that could crash instead are taken only on the releases in `_TESTED`.
"""

import pickle
from typing import Any

import numba

_TESTED = [(0, 68)]
_KNOWN = tuple(numba.version_info.short) in _TESTED

OPTIONS = {"no_cfunc_wrapper": True, "_nrt": False} if _KNOWN else {}


def attach(dispatcher: Any, disk: Any) -> None:
    """Have a dispatcher call `load_overload` and `save_overload` on `disk`."""
    dispatcher._cache = disk
    # It would search every installed package for extensions, which no kernel uses.
    dispatcher._compilation_chain_init_hook = lambda: None


def machine(context: Any) -> str:
    """The processor that code is compiled for."""
    return repr(context.codegen().magic_tuple())


def dump(result: Any) -> bytes | None:
    """None for code that holds addresses of this process."""
    from llvmlite.binding import parse_assembly
    from numba.core.serialize import dumps

    if result.library.has_dynamic_globals:
        return None
    parts = result._reduce()
    if _KNOWN:
        # An environment with no constants is never read, but to load it imports Numba's library.
        used = tuple(one for one in parts[-1] if one.consts)
        # The bitcode is slow to parse, and is for other kernels to call this one, which none does.
        name, kind, (code, _) = parts[0]
        entry = f'define void @"{result.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}'
        parts = ((name, kind, (code, parse_assembly(entry).as_bitcode())), *parts[1:-1], used)
    return bytes(dumps(parts))


def load(data: bytes, context: Any) -> Any:
    from numba.core.compiler import CompileResult

    # A refresh loads the compiler and SciPy, which is half of a `predict` process's time.
    if not _KNOWN:
        context.refresh()
    return CompileResult._rebuild(context, *pickle.loads(data))
