"""Every command and public call, on a small input, a usual one, and one ten times as large.

`python -m benchmarks.sweep PATTERN...` runs only the jobs whose names match a regular expression.
"""

import ast
import io
import json
import os
import re
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import polars as pl

import scoreline as sl
from benchmarks.harness import PYTHON, SCORELINE, amount, process, table
from benchmarks.sweep_inputs import LINKED_TEAMS, SIZES, Inputs, write
from benchmarks.sweep_jobs import CALLS, COMMANDS, WITHOUT_INPUT

METHOD = """\
The inputs are synthetic, with xG, corners and prices, from a seed that nothing was tuned on: \
{:,}, {:,} and {:,} matches, with a recorded bet on every tenth. The last two rounds are unplayed. \
Jobs on linked teams have {:,}, {:,} and {:,} teams, in leagues of 20 that a cup links. Times are \
wall clock on all cores, after compiling. A command is a whole process. A call is timed with its \
arguments ready. *Growth* is the last time over the usual one, and memory is the process's peak on \
the largest input."""

Measured = tuple[list[float], float]  # seconds at each size, and peak MB


def run(*patterns: str) -> Iterator[str]:
    commands, calls = (
        [job for job in jobs if re.search("|".join(patterns), job)] for jobs in (COMMANDS, CALLS)
    )
    with TemporaryDirectory() as name, _served(name) as server:
        folders = [Path(name, size) for size in SIZES]
        counts = [write(folder) for folder in folders]
        _in_a_process("compile_commands", server, folders[0], *commands)
        for title, jobs, measure in (("Command", commands, _command), ("Call", calls, _call)):
            if rows := [_row(job, *measure(job, server, folders)) for job in jobs]:
                yield table([title, *SIZES, "Growth", "Memory"], rows)
    yield METHOD.format(*counts, *LINKED_TEAMS.values())


@contextmanager
def _served(folder: str) -> Iterator[str]:
    """The address of a server on this machine, for `fetch`."""
    os.environ["no_proxy"] = "127.0.0.1"
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def _row(job: str, times: list[float], memory: float) -> list[str]:
    sizes = [*map(amount, times), f"{times[2] / times[1]:.1f}×"] if times[1:] else []
    row = [f"`{job}`", *(sizes or [amount(times[0]), "", "", ""]), f"{memory:,.0f} MB"]
    print(*row, file=sys.stderr)
    return row


def _words(job: str, server: str, folder: str | Path) -> list[str]:
    return shlex.split(COMMANDS[job].format_map(Inputs(Path(folder), server)))


def _command(job: str, server: str, folders: list[Path]) -> Measured:
    usages = [
        process([*SCORELINE, *_words(job, server, folder)], 1, warm=False, one_thread=False)
        for folder in (folders[:1] if job in WITHOUT_INPUT else folders)
    ]
    return [usage.wall for usage in usages], usages[-1].memory


def _call(job: str, server: str, folders: list[Path]) -> Measured:
    output, memory = _in_a_process("time_call", job, server, *folders)
    return json.loads(output), memory


def _in_a_process(function: str, *arguments: object) -> tuple[str, float]:
    # Polars is imported first, so that it takes all cores before the package limits it to one.
    script = f"import sys, polars; polars.thread_pool_size(); import {__spec__.name} as sweep; "
    command = [*PYTHON, "-c", f"{script}sweep.{function}(*sys.argv[1:])", *arguments]
    usage = process(command, 1, warm=False, one_thread=False)
    return usage.output, usage.memory


def compile_commands(server: str, folder: str, *jobs: str) -> None:
    from scoreline.cli import main

    failed = [job for job in jobs if main(_words(job, server, folder))]
    sys.exit(f"These commands failed: {failed}" if failed else 0)


def time_call(job: str, server: str, *folders: str) -> None:
    names = {node.id for node in ast.walk(ast.parse(CALLS[job])) if isinstance(node, ast.Name)}
    times = []
    for folder in [folders[0], *folders]:  # the first turn compiles
        inputs = Inputs(Path(folder), server)
        given = {name: inputs[name] for name in names & {*dir(inputs)}}
        start = time.perf_counter()
        eval(CALLS[job], {"sl": sl, "pl": pl, "drawn": _drawn, "classifier": _classifier} | given)
        times.append(time.perf_counter() - start)
    print(json.dumps(times[1:]))


def _drawn(*charts: "sl.charts.canvas.Chart") -> None:
    for chart in charts:
        chart.savefig(io.BytesIO(), format="svg")


def _classifier() -> object:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression()


if __name__ == "__main__":
    print(*run(*sys.argv[1:]), sep="\n\n")
