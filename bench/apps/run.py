"""run.py PROGRAM cpu|gpu [name ...]: times the programs of this folder in sinter and in its peers, side by side.

PROGRAM is sinter_apps. If the package can be imported, the peers' text is timed on it too.
Each NAME.py has `setup(backend, gpu)`, and `TOLERANCE`, the relative difference allowed in its figures.
Every run is a process of its own, with empty kernel caches: a first call, and then seven for a median.
"""

import importlib.util
import json
import math
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from backends import backend

PEERS = {"cpu": ["numpy", "jax"], "gpu": ["cupy", "jax"]}
LIMIT_S = float(os.environ.get("APPS_LIMIT_S", "120"))


def time_peer(name: str, source: str, device: str) -> None:
    work = runpy.run_path(source)["setup"](backend(name), device == "gpu")
    times: list[float] = []
    for _ in range(8):
        start = time.perf_counter()
        figures = work()
        times.append(time.perf_counter() - start)
    print(json.dumps({"first_s": times[0], "ms": 1e3 * statistics.median(times[1:]), "figures": figures}))


def peer_command(name: str, source: Path, device: str) -> list[str]:
    return [sys.executable, __file__, "--peer", name, str(source), device]


def measure(command: list[str]) -> Any:
    """The run's figures, or the reason why there are none."""
    with tempfile.TemporaryDirectory() as cache:
        empty = {"SINTER_CACHE_DIR": "", "POCL_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache, "CUPY_CACHE_DIR": cache}
        try:
            done = subprocess.run(command, env=os.environ | empty, capture_output=True, text=True, timeout=LIMIT_S)
        except subprocess.TimeoutExpired:
            return f"no answer in {LIMIT_S:g} s"
    return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else f"failed: {done.stderr.strip()[-200:]}"


def main(program: str, device: str, *names: str) -> None:
    sources = [path for path in sorted(Path(__file__).parent.glob("*.py")) if path.with_suffix(".cpp").exists()]
    leads, firsts, python_costs, faults = [], [], [], 0
    for source in (path for path in sources if not names or path.stem in names):
        ours = measure([program, source.stem, device])
        peers = {name: measure(peer_command(name, source, device)) for name in PEERS[device]}
        python = measure(peer_command("sinter", source, device)) if importlib.util.find_spec("sinter") else "not found"
        line = f"{source.stem:18}" + "".join(
            f" {name} {run}" if isinstance(run, str) else f" {name} {run['ms']:8.2f} ms (first {run['first_s']:4.1f} s)"
            for name, run in ({"sinter": ours, "python": python} | peers).items()
        )
        answered = [run for run in peers.values() if not isinstance(run, str)]
        if isinstance(ours, str) or not answered:
            faults += 1
        else:
            tolerance = runpy.run_path(str(source))["TOLERANCE"]
            if not isinstance(python, str):
                python_costs.append(python["ms"] / ours["ms"])
            checked = [run for run in [*answered, python] if not isinstance(run, str)]
            pairs = [pair for run in checked for pair in zip(ours["figures"], run["figures"], strict=True)]
            if not all(math.isclose(got, want, rel_tol=tolerance) for got, want in pairs):
                faults += 1
                line += f" WRONG {pairs}"
            leads.append(min(run["ms"] for run in answered) / ours["ms"])
            firsts.append(ours["first_s"] - ours["ms"] / 1e3)
            line += f" lead {leads[-1]:.2f}; {ours['compiles']} compiles and {ours['later_compiles']} later"
            line += f", {ours['launches']} launches, {ours['peak_mb']:.0f} MB"
        print(line, flush=True)
    if not leads:
        sys.exit("nothing was timed")
    print(f"lead {statistics.geometric_mean(leads):.2f}, least {min(leads):.2f}, slowest start {max(firsts):.1f} s")
    if python_costs:
        mean, most = statistics.geometric_mean(python_costs), max(python_costs)
        print(f"from Python, {len(python_costs)} programs take {mean:.2f} of their C++ time, at most {most:.2f}")
    if faults:
        sys.exit(f"{faults} programs failed, or gave other figures than a peer")


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        time_peer(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
