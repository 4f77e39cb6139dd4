import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import scoreline as sl
from scoreline.cli.app import build_app


@pytest.fixture(scope="module")
def jobs():
    # The benchmarks set thread limits on import, so they stay out of the test process.
    script = (
        "from benchmarks.sweep_jobs import *; import json; print(json.dumps([COMMANDS, CALLS]))"
    )
    root = Path(__file__).parents[2]
    return json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=root))


def test_every_command_has_a_job(jobs):
    app, lines = build_app(), [shlex.split(line) for line in jobs[0].values()]
    names = [name for name in app if not name.startswith("-")]
    commands = {(name,) for name in names}
    commands |= {(name, sub) for name in names for sub in app[name] if not sub.startswith("-")}
    assert ("bets", "void") in commands
    assert commands - {tuple(line[:count]) for line in lines for count in (1, 2)} == set()


@pytest.mark.parametrize("prefix", ["sl", "sl.odds", "sl.charts"])
def test_every_public_callable_has_a_job(jobs, prefix):
    """A function must be called. A class may instead be named in a label, as a call's result."""
    module = getattr(sl, prefix[3:], sl)
    called = set(re.findall(rf"\b{re.escape(prefix)}\.(\w+)", " ".join(jobs[1].values())))
    labelled = set(re.findall(r"\b[A-Z]\w+", " ".join(jobs[1])))
    public = {name for name in module.__all__ if callable(getattr(module, name))}
    assert len(public) > 10
    assert {name for name in public - called - labelled if not name.endswith("Error")} == set()
