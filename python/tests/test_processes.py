"""Threads, signals and forks. Each script runs in a process of its own, so that a hang fails a test."""

import os
import pickle
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import gestures

from dtw_lmnn import DtwLmnnClassifier, dtw

posix_only = pytest.mark.skipif(os.name != "posix", reason="it forks or sends a signal")


def run(script: str) -> str:
    start = "import os, signal, threading, numpy as np, dtw_lmnn\nfrom conftest import gestures\n"
    command = [sys.executable, "-c", start + textwrap.dedent(script)]
    return subprocess.check_output(command, cwd=Path(__file__).parent, text=True, timeout=120).strip()


@posix_only
def test_another_thread_runs_during_a_long_call_and_ctrl_c_ends_it() -> None:
    # Either call would take many minutes. No callback runs Python meanwhile, so the timer needs the GIL to be released.
    script = """
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
        X, y = gestures(100, frames=10_000)
        model = dtw_lmnn.DtwLmnnClassifier("paper")
        for call in (lambda: dtw_lmnn.dtw.pairwise(X), lambda: model.fit(X, y)):
            threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                call()
            except KeyboardInterrupt:
                print("stopped", end=" ")
        print(model.fit(*gestures()).score(*gestures()))
    """
    assert run(script) == "stopped stopped 1.0"


@posix_only
def test_a_forked_child_works_after_its_parent_has() -> None:
    script = """
        X, y = gestures()
        model = dtw_lmnn.DtwLmnnClassifier().fit(X, y)
        expected = model.decision_function(X)
        if os.fork() == 0:
            signal.alarm(100)
            print([np.array_equal(one.decision_function(X), expected) for one in (model, type(model)().fit(X, y))])
        else:
            os.wait()
    """
    assert run(script) == "[True, True]"


def test_two_threads_of_one_job_each_run_side_by_side() -> None:
    # The long call would take many minutes. Once it has begun, it ends only when the other thread's call has.
    script = """
        long, begun, done = gestures(100, frames=3_000)[0], threading.Event(), threading.Event()
        short = lambda: (begun.wait(), dtw_lmnn.dtw.pairwise([[1], [2]], n_jobs=1), done.set())
        threading.Thread(target=short).start()
        def progress(*_):
            begun.set()
            if done.is_set():
                raise StopIteration
        try:
            dtw_lmnn.dtw.pairwise(long, n_jobs=1, progress=progress)
        except StopIteration:
            print("side by side")
    """
    assert run(script) == "side by side"


def test_a_callback_may_call_the_package_or_raise(capsys: pytest.CaptureFixture[str]) -> None:
    X, y = gestures()
    seen = []
    dtw.pairwise(X, progress=lambda step, done, total: seen.append((step, done == total, dtw.distance([1], [3]))))
    assert seen[-1][::2] == ("aligning", 2)
    with pytest.raises(ZeroDivisionError):
        DtwLmnnClassifier(progress=lambda *_: 1 / 0).fit(X, y)
    dtw.pairwise(X, progress=True)
    assert "aligning" in capsys.readouterr().err


def test_threads_share_a_model_and_a_pickle_is_the_same_model() -> None:
    X, y = gestures()
    model = DtwLmnnClassifier().fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(model.predict_proba, np.split(X, 8)))
    np.testing.assert_array_equal(np.concatenate(parts), pickle.loads(pickle.dumps(model)).predict_proba(X))
