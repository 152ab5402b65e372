import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from faulty_engine import FAULTY_WORKER_SCRIPT
from lsp.editor import TIMEOUT_SECONDS, wait_until
from unstuck.analysis.report import AnalysisError, Request
from unstuck.workers import spawn
from unstuck.workers.pool import WorkerPool


@pytest.fixture(autouse=True)
def use_faulty_engine(monkeypatch):
    monkeypatch.setattr(spawn, "WORKER_SCRIPT", FAULTY_WORKER_SCRIPT)


def get_notices(workers, text, document=None, language="c"):
    return (
        workers.submit(Request(text, language, document=document)).result(TIMEOUT_SECONDS).notices
    )


def submit_blocking_request(workers, gate, document=None):
    """Submit a request that blocks its worker until the file `gate` exists."""
    future = workers.submit(Request(f"block {gate}", "c", document=document))
    wait_until(Path(f"{gate}.started").exists)
    return future


def has_exited(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("crash", "crashed on this file"),
        ("raise oops", "internal error.*KeyError: 'oops'"),
        ("reject Not this one.", "^Not this one.$"),
        (f"allocate {200 << 20}", "too much memory"),
        (f"allocate-in-child {200 << 20}", "too much memory"),
        pytest.param("x" * 1_000_001, "larger than 1 MB", id="large"),
        pytest.param("a\0b", "NUL byte", id="binary"),
        pytest.param("{\\rtf1\\ansi int n;}", "rich text", id="RTF"),
        pytest.param("\ud83d", "half of a character", id="surrogate"),
    ],
)
def test_failure_affects_one_file_and_has_a_clear_message(text, message):
    with WorkerPool(1, max_memory_bytes=100 << 20) as workers:
        failing = workers.submit(Request(text, "c"))
        queued = workers.submit(Request("fine", "c"))
        with pytest.raises(AnalysisError, match=message):
            failing.result(TIMEOUT_SECONDS)
        assert queued.result(TIMEOUT_SECONDS).notices


def test_hanging_task_is_killed_at_the_timeout(tmp_path):
    with WorkerPool(1, timeout_seconds=1) as workers:
        [pid] = get_notices(workers, "fine")
        with pytest.raises(AnalysisError, match="more than 1 s"):
            get_notices(workers, f"block {tmp_path / 'never'}")
        assert get_notices(workers, "fine") != (pid,)
        wait_until(lambda: has_exited(pid))


def test_search_that_is_killed_leaves_its_explanations(tmp_path):
    with WorkerPool(1, timeout_seconds=1) as workers:
        request = Request(f"explain-then block {tmp_path / 'never'}", "c")
        report = workers.submit(request).result(TIMEOUT_SECONDS)
    assert [diagnostic.message for diagnostic in report.diagnostics] == ["Explained"]
    assert "time limit" in report.notices[0]


def test_worker_that_is_starved_of_cpu_time_gets_longer():
    with WorkerPool(1, timeout_seconds=3) as workers:
        assert get_notices(workers, "starve 3.3")


@pytest.mark.parametrize(
    ("language", "message"), [("unloadable", "no such library"), ("fatal", "while it was starting")]
)
def test_language_load_failure_does_not_affect_other_languages(language, message):
    with WorkerPool(1) as workers:
        workers.preload_language(language)
        with pytest.raises(AnalysisError, match=message):
            get_notices(workers, "fine", language=language)
        assert get_notices(workers, "fine")


def test_missing_interpreter_is_reported(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with WorkerPool(1) as workers, pytest.raises(AnalysisError, match="could not be started"):
        get_notices(workers, "fine")


def test_worker_that_died_while_idle_is_replaced():
    with WorkerPool(1) as workers:
        [pid] = get_notices(workers, "fine")
        process = psutil.Process(int(pid))
        process.kill()
        wait_until(
            lambda: has_exited(pid) and (not process.is_running() or process.num_threads() < 2)
        )
        assert get_notices(workers, "fine") != (pid,)


def test_checker_cannot_read_or_write_the_request_pipes():
    with WorkerPool(1) as workers:
        assert get_notices(workers, "use-stdio") == get_notices(workers, "fine")


def test_telemetry_is_off():
    with WorkerPool(1) as workers:
        assert get_notices(workers, "environment ORT_DISABLE_TELEMETRY") == ("1",)


def test_learner_module_is_never_imported(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with WorkerPool(1) as workers:
        assert get_notices(workers, "fine")


def test_document_stays_on_its_worker_until_closed(tmp_path):
    with WorkerPool(2) as workers:
        other = submit_blocking_request(workers, tmp_path / "gate")
        [owner_pid] = get_notices(workers, "fine", "a")
        (tmp_path / "gate").touch()
        assert other.result(TIMEOUT_SECONDS).notices != (owner_pid,)
        assert get_notices(workers, "fine", "a") == (owner_pid, "a")
        workers.close_document("a")
        assert get_notices(workers, "fine", "a")[1:] == ()


def test_document_moves_from_a_blocked_worker_and_is_closed_there(tmp_path):
    with WorkerPool(1, max_spare_count=1) as workers:
        [first] = get_notices(workers, "fine", "a")
        blocked = submit_blocking_request(workers, tmp_path / "gate")
        assert get_notices(workers, "fine", "a")[0] != first
        (tmp_path / "gate").touch()
        blocked.result(TIMEOUT_SECONDS)
        assert get_notices(workers, "fine") == (first,)


def test_idle_spare_worker_exits(tmp_path, monkeypatch):
    with WorkerPool(1, max_spare_count=1) as workers:
        submit_blocking_request(workers, tmp_path / "gate")
        [spare] = get_notices(workers, "fine")
        (tmp_path / "gate").touch()
        monkeypatch.setattr("unstuck.workers.pool._SPARE_IDLE_SECONDS", 0.1)
        wait_until(lambda: has_exited(spare))
        assert get_notices(workers, "fine") != (spare,)


def test_document_uses_one_worker_and_cancelled_task_is_dropped(tmp_path):
    with WorkerPool(2) as workers:
        submit_blocking_request(workers, tmp_path / "gate", "a")
        outdated = workers.submit(Request(f"touch {tmp_path / 'ran'}", "c", document="a"))
        assert get_notices(workers, "fine", "b")
        assert outdated.cancel()
        (tmp_path / "gate").touch()
        assert "a" in get_notices(workers, "fine", "a")
        assert not (tmp_path / "ran").exists()


def test_pool_adds_at_most_max_spare_count_workers(tmp_path):
    with WorkerPool(1, max_spare_count=2, timeout_seconds=TIMEOUT_SECONDS) as workers:
        for number in range(3):
            submit_blocking_request(workers, tmp_path / f"gate{number}")
        waiting = workers.submit(Request("fine", "c"))
        with pytest.raises(TimeoutError):
            waiting.result(1.5)
        (tmp_path / "gate0").touch()
        assert waiting.result(TIMEOUT_SECONDS).notices


def test_close_fails_pending_futures_and_kills_workers(tmp_path):
    with WorkerPool(1) as workers:
        [pid] = get_notices(workers, "fine")
        running = submit_blocking_request(workers, tmp_path / "never", "a")
        waiting = workers.submit(Request("fine", "c", document="a"))
    for future in running, waiting, workers.submit(Request("fine", "c")):
        with pytest.raises(AnalysisError, match="was stopped"):
            future.result(TIMEOUT_SECONDS)
    wait_until(lambda: has_exited(pid))


def test_busy_worker_exits_with_its_parent_which_imports_no_checker(tmp_path):
    gate = tmp_path / "never"
    program = f"""
import sys
from unstuck.workers import spawn
from unstuck.analysis.report import Request
from unstuck.workers.pool import WorkerPool
spawn.WORKER_SCRIPT = {FAULTY_WORKER_SCRIPT!r}
workers = WorkerPool(1, timeout_seconds=600)
[pid] = workers.submit(Request("fine", "c")).result().notices
print(pid, *{{"numpy", "clang", "onnxruntime", "tree_sitter"}} & set(sys.modules), flush=True)
workers.submit(Request({f"block {gate}"!r}, "c")).result()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        pid, *loaded = parent.stdout.readline().split()
        wait_until(Path(f"{gate}.started").exists)
        parent.kill()
    assert loaded == []
    wait_until(lambda: has_exited(pid))
