"""What concerns the interpreter and its process."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_with_no_driver_it_imports_and_says_what_to_install(run, tmp_path):
    code = """
        try:
            sn.ones(1)
        except sn.DeviceError as error:
            print(error)
    """
    (tmp_path / "none").mkdir()
    variables = {name: value for name, value in os.environ.items() if name != "OCL_ICD_FILENAMES"}
    assert "pocl-opencl-icd" in run(code, env=variables | {"OCL_ICD_VENDORS": str(tmp_path / "none")})


@pytest.mark.parametrize(
    "wait", ["float(work(2**24)[0])", "sn.eval(work(2**24)); sn.sync()", "while True: work(2**24)"]
)
def test_a_wait_lets_other_threads_run_and_answers_ctrl_c(script, wait):
    """The work would take hours: in one launch, or in more than the host may run ahead by."""
    code = f"""
        import os, threading, time
        def watch():
            while sn.stats().launches == 0:
                time.sleep(0.01)
            print("waiting", flush=True)
        threading.Thread(target=watch, daemon=True).start()
        x = sn.arange(2**20, dtype="f4")
        work = lambda steps: sn.fori_loop(0, steps, lambda i, x: sn.sin(x + 1), x)
        try:
            {wait}
        except KeyboardInterrupt:
            print("interrupted", (x + 1).shape, flush=True)
            os._exit(0)
    """
    with subprocess.Popen(script(code), stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "waiting\n"
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "interrupted (1048576,)\n"
        finally:
            process.kill()


def test_the_driver_leaves_the_programs_signal_handlers(run):
    code = """
        import signal
        signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
        sn.ones(1)
        signal.raise_signal(signal.SIGUSR1)
    """
    assert run(code) == "handled\n"


def test_spawned_workers_compute_and_forked_ones_say_why_not(run):
    code = """
        import multiprocessing
        def total(a):
            return a.sum()
        if __name__ == "__main__":
            a = sn.arange(4)
            print(total(a))
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.apply(total, [a]))
            with multiprocessing.get_context("fork").Pool(1) as pool:
                for work, argument in (total, a), (sn.arange, 2):
                    try:
                        pool.apply(work, [argument])
                    except sn.DeviceError as error:
                        print("fork()" in str(error))
    """
    assert run(code).split() == ["6", "6", "True", "True"]


def test_it_exits_with_work_queued_and_a_daemon_that_waits(run):
    code = """
        import threading
        def work():
            while True:
                float(sn.sum(sn.sin(sn.arange(1e5))))
        threading.Thread(target=work, daemon=True).start()
        a = sn.arange(2e6)
        for _ in range(20):
            a = sn.sqrt(a + 1)
            sn.eval(a)
        print("queued")
    """
    assert run(code) == "queued\n"


def test_a_million_arrays_leave_memory_flat(run):
    code = """
        import resource
        base = sn.arange(1000.0)
        def churn(count):
            for i in range(count):
                made = (base + i)[1:] * 2 if i % 50 else sn.asarray([i, 1.5])
                if i % 5000 == 1:
                    made.tolist()
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024, sn.stats().peak_bytes
        before, after = churn(100_000), churn(1_000_000)
        print(after[0] - before[0], after[1] - before[1])
    """
    host, device = map(int, run(code).split())
    assert host < 8e6 and device < 1e5


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/{name}.md" for name in ["python", "ndimage", "derivatives", "monte-carlo"])]
)
def test_the_manuals_code_prints_what_it_says(run, page):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    promised = re.findall(r"# prints (.*)", code)
    assert promised and [line for line in run(code).splitlines() if line in promised] == promised
