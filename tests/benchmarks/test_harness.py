import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def python(*arguments):
    # The harness sets thread limits on import, so it stays out of the test process.
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)


def test_results_replace_only_their_own_section(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before\n<!-- fit -->\nstale\n<!-- fit -->\nAfter\n")
    script = """
import sys, pathlib
from benchmarks.harness import Check, Row, markdown, write_section
rows = [Row("Quick", 0.03, 0.001, 20), Row("Slow", 2.0, 1.6, 2), Check("A", "1", published=False)]
write_section(pathlib.Path(sys.argv[1]), "fit", markdown(rows))
print(markdown(rows, targets=True))
"""
    assert "| 1.2× | 2× | **no** |" in python("-c", script, page).stdout
    lines = page.read_text("utf-8").splitlines()
    assert lines[:2] == ["Before", "<!-- fit -->"]
    assert lines[4:] == [
        "| Quick | penaltyblog | 30.0 ms | 1.00 ms | 30.0× |",
        "| Slow | penaltyblog | 2.00 s | 1.60 s | 1.2× |",
        "<!-- fit -->",
        "After",
    ]


def test_an_unknown_suite_is_refused_with_the_choices():
    done = python("-m", "benchmarks", "fiting")
    assert done.returncode == 2
    assert "fitting" in done.stderr
    assert "harness" not in done.stderr


def test_the_shipped_table_of_the_process_is_that_of_its_parameters():
    script = """
import numpy as np
from benchmarks.process_shape import factors, tabulate
np.testing.assert_allclose(factors(), tabulate(), rtol=1e-5)
"""
    done = python("-c", script)
    assert done.returncode == 0, done.stderr
