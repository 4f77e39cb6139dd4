import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from types import ModuleType

import numpy as np
import pytest
from numba.extending import is_jitted

import scoreline as sl
from scoreline.compiled import cache, internals, kernel
from scoreline.compiled.fingerprint import _names, fingerprint

INNER = "from scoreline.compiled import inner\n@inner\ndef rate():\n    return {}\n"
OUTER = """
import sys
import numba
import numpy as np
{}
from inner import rate
from scoreline.compiled import kernel

@kernel
def total(values):
    return max((values[0] + values[1] + values[2]) * rate(), 0)

print(total(np.ones(3)), bool(total.stats.cache_hits), "numba.np.arrayobj" in sys.modules)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def script(tmp_path):
    def script(rate, preamble=""):
        (tmp_path / "inner.py").write_text(INNER.format(rate))
        (tmp_path / "outer.py").write_text(OUTER.format(preamble))
        return subprocess.check_output([sys.executable, "-B", "outer.py"], cwd=tmp_path).split()

    return script


def double(x):
    return 2 * x


def was_cached():
    compiled = kernel(double)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


def test_the_cache_skips_the_compiler_until_a_called_loop_changes(script):
    assert script(2) == [b"6.0", b"False", b"True"]
    assert script(2) == [b"6.0", b"True", b"False" if internals.OPTIONS else b"True"]
    assert script(5)[:2] == [b"15.0", b"False"]


def test_no_kernel_calls_another():
    """A kernel that comes from the cache lacks what another would need to link it."""
    names = [found.name for found in pkgutil.walk_packages(sl.__path__, "scoreline.")]
    found = {id(v): v for name in names for v in vars(import_module(name)).values()}
    kernels = [value for value in found.values() if is_kernel(value)]
    assert len(kernels) > 50
    assert [(k, other) for k in kernels for other in reached(k) if is_kernel(other)] == []


def is_kernel(value):
    return is_jitted(value) and value.targetoptions.get("nogil")


def reached(function):
    function = getattr(function, "py_func", function)
    for name in _names(function.__code__):
        value = function.__globals__.get(name)
        if is_jitted(value) or getattr(value, "__module__", "").startswith("scoreline"):
            yield value
            if hasattr(value, "__code__"):
                yield from reached(value)


def test_an_unknown_numba_is_cached_without_shortcuts(script):
    unknown = "numba.version_info = numba.version_info._replace(short=(9, 9))"
    assert script(2, unknown) == [b"6.0", b"False", b"True"]
    assert script(2, unknown) == [b"6.0", b"True", b"True"]


@pytest.mark.parametrize("name", ["machine", "dump", "load"])
def test_a_numba_with_other_internals_still_runs_kernels(monkeypatch, name):
    monkeypatch.setattr(internals, name, lambda *arguments: None.gone)
    assert [was_cached(), was_cached()] == [False, False]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: os.urandom(len(data)),
        lambda data: data[:500] + bytes(byte ^ 1 for byte in data[500:600]) + data[600:],
    ],
)
def test_a_damaged_entry_is_replaced(folder, damage):
    assert not was_cached()
    (entry,) = folder.rglob("*.nbc")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [was_cached(), was_cached()] == [False, True]


def test_kernels_run_with_nowhere_to_write(folder):
    folder.touch()  # no folder can be made under a file, even by root
    assert not cache.is_writable(double)
    assert [was_cached(), was_cached()] == [False, False]


def test_a_read_only_install_uses_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "user")
    (tmp_path / "__pycache__").touch()
    monkeypatch.setattr(
        double, "__code__", double.__code__.replace(co_filename=str(tmp_path / "a"))
    )
    assert [was_cached(), was_cached()] == [False, True]
    assert list((tmp_path / "user").glob("*.nbc"))


def test_the_fingerprint_follows_all_that_a_kernel_reaches():
    def made(table=1.0, constant=1, attribute=1, step=1, unused=1):
        other = ModuleType("other")
        other.SIZE = attribute
        names = {"TABLE": np.full(2000, table), "C": constant, "other": other, "UNUSED": unused}
        exec(f"def step(): return C + {step}\ndef top(): return step() + other.SIZE + TABLE", names)
        return fingerprint(names["top"])

    assert made() == made(unused=2)
    changed = [made(**{name: 2}) for name in ("table", "constant", "attribute", "step")]
    assert len({made(), *changed}) == 5
