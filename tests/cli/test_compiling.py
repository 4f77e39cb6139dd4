import logging
import subprocess

import pytest

from scoreline.cli import compiling, warm_up

LOG = logging.getLogger("scoreline.compiled")


@pytest.fixture
def started(monkeypatch, caplog):
    """The workers, on a machine of eight cores."""
    workers, start = [], subprocess.Popen

    def record(*arguments, **options):
        workers.append(start(*arguments, **options))
        return workers[-1]

    caplog.set_level(logging.INFO, "scoreline")
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 8)
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.setattr(subprocess, "Popen", record)
    return workers


def test_workers_share_the_jobs_and_stop_with_the_command(started):
    with pytest.raises(KeyboardInterrupt), compiling.compiling_ahead("price"):
        assert not started
        LOG.info("Compiling")
        raise KeyboardInterrupt
    jobs = [worker.args[4:] for worker in started]
    assert jobs == [["grids", "seasons", "bets"], ["halves", "likelihood"]]
    assert all(worker.returncode is not None for worker in started)


@pytest.mark.parametrize(("threads", "level"), [(1, logging.INFO), (8, logging.WARNING)])
def test_none_starts_with_one_thread_or_no_cache(started, monkeypatch, threads, level):
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", threads)
    with compiling.compiling_ahead("predict"):
        LOG.log(level, "Compiling")
    assert not started


@pytest.mark.parametrize("job", compiling._USUAL)
def test_a_job_runs_and_writes_nothing(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCORELINE_STORE", str(tmp_path / "store.sqlite"))
    getattr(warm_up, job)()
    assert not list(tmp_path.iterdir())
