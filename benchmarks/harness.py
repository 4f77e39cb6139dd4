"""What every suite shares: the clocks, the real data, and the tables of results."""

import gc
import io
import json
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from benchmarks import THREAD_LIMITS

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "ae1c30d"  # 0.1.0
PYTHON = [sys.executable]
SCORELINE = [str(Path(sys.executable).with_name("scoreline"))]


def data() -> Path:
    """The folder of real files, which are not ours to ship."""
    folder = Path(os.environ.get("SCORELINE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        raise SystemExit("This suite needs real data: set SCORELINE_DATA to its folder.")
    return folder.resolve()


def released_source(folder: Path) -> Path:
    """The source of 0.1.0, taken from this repository's history."""
    archive = subprocess.run(
        ["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as source:
        source.extractall(folder, filter="data")
    return folder / "src"


def cpu_time(
    job: Callable[..., object],
    repeat: int = 7,
    *,
    setup: Callable[[], object] | None = None,
    warm: bool = True,
) -> float:
    """The least CPU seconds of `repeat` calls, after one untimed call if `warm`.

    With `setup`, each call is `job(setup())`, and the setup is not timed.
    """
    times = []
    gc.collect()
    for _ in range(repeat + warm):
        arguments = () if setup is None else (setup(),)
        start = time.process_time()
        job(*arguments)
        times.append(time.process_time() - start)
    return min(times[warm:])


@dataclass(frozen=True)
class Usage:
    """What a whole process took."""

    wall: float  # seconds
    cpu: float  # seconds
    memory: float  # peak resident MB
    output: str


# A child's peak memory starts from its parent's, so a small process does the launching.
_LAUNCHER = """
import io
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True, check=True).stdout
wall = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
json.dump([wall, used.ru_utime + used.ru_stime, peak, output], sys.stdout)
"""


def process(
    command: Sequence[object], repeat: int = 5, *, warm: bool = True, one_thread: bool = True
) -> Usage:
    """The quickest of `repeat` runs of a command, after one untimed run if `warm`."""
    environment = {k: v for k, v in os.environ.items() if one_thread or k not in THREAD_LIMITS}
    environment.pop("_RJEM_MALLOC_CONF", None)  # this process's Polars set it for itself
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    runs = []
    for _ in range(repeat + warm):
        done = subprocess.run(launch, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise RuntimeError(f"{command[0]} failed:\n{done.stderr}")
        runs.append(Usage(*json.loads(done.stdout)))
    return min(runs[warm:], key=lambda usage: usage.wall)


@dataclass(frozen=True)
class Row:
    """One job, done by a peer and by Scoreline. `target` is the least ratio of their costs."""

    job: str
    peer: float
    ours: float
    target: float | None = None
    unit: str = "s"
    peer_name: str = "penaltyblog"

    HEADER = ("Job", "Peer", "Peer takes", "Scoreline takes", "Ratio", "Target", "Met")

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def met(self) -> bool | None:
        return None if self.target is None else bool(self.ratio >= self.target)

    def cells(self) -> list[str]:
        costs = [amount(cost, self.unit) for cost in (self.peer, self.ours)]
        target = "" if self.target is None else f"{self.target:g}×"
        return [self.job, self.peer_name, *costs, f"{self.ratio:,.1f}×", target, _MET[self.met]]


@dataclass(frozen=True)
class Check:
    """A measurement that is not a ratio to a peer.

    One whose figure the docs already hold in another table is not `published`.
    """

    job: str
    measured: str
    target: str = ""
    met: bool | None = None
    published: bool = True

    HEADER = ("Figure", "Measured", "Target", "Met")

    def __post_init__(self) -> None:
        if self.met is not None:
            object.__setattr__(self, "met", bool(self.met))  # NumPy's False is not False

    def cells(self) -> list[str]:
        return [self.job, self.measured, self.target, _MET[self.met]]


_MET = {True: "yes", False: "**no**", None: ""}


def amount(value: float, unit: str = "s") -> str:
    """A cost to about three figures. Short times are in milliseconds."""
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:#.3g} {unit}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def markdown(results: Iterable[Row | Check | str], *, targets: bool = False) -> str:
    """Neighbouring rows, or checks, make one table. Text stands as it is.

    The terminal shows `targets`, and whether each was met. The docs give only the figures.
    """
    parts, columns = [], slice(None if targets else -2)
    shown = (result for result in results if targets or getattr(result, "published", True))
    for kind, group in groupby(shown, type):
        if kind is str:
            parts.extend(group)
        else:
            parts.append(table(kind.HEADER[columns], (row.cells()[columns] for row in group)))
    return "\n\n".join(parts)


def write_section(page: Path, name: str, text: str) -> None:
    """Replace what stands between a page's two `<!-- name -->` markers, or append them."""
    marker = f"<!-- {name} -->"
    old = page.read_text("utf-8") if page.exists() else ""
    parts = old.split(marker)
    if len(parts) == 1:
        parts = [f"{old}\n## {name.capitalize()}\n\n", "", "\n"]
    if len(parts) != 3:
        raise SystemExit(f"{page} must hold {marker} twice or not at all.")
    page.parent.mkdir(exist_ok=True)
    page.write_text(marker.join([parts[0], f"\n{text}\n", parts[2]]), "utf-8")
