"""Times sinter and its peers in one run, checks that their answers agree, and writes a table and a chart."""

import argparse
import importlib.util
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import report
import workloads

PEERS = {"gpu": ["cupy", "jax", "torch"], "cpu": ["numpy", "numexpr", "jax"]}
# The simulations use each peer's own random numbers, and some peers sum floats one after another.
TOLERANCES = {"mc_asian": 2e-2, "mc_pi": 1e-3, "standardize": 2e-3, "kmeans": 1e-3, "mandelbrot": 1e-3, "cumsum": 2e-3}


def time_sinter(program: Path, names: list[str]) -> tuple[dict[str, Any], report.Results]:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "results.json")
        # Empty caches, the drivers' too, so that the first call shows the whole cost of compiling.
        cold = {"SINTER_CACHE_DIR": scratch, "POCL_CACHE_DIR": scratch, "CUDA_CACHE_DISABLE": "1"}
        command = [str(program), f"--benchmark_filter=^({'|'.join(names)})/", f"--benchmark_out={output}"]
        command += ["--benchmark_repetitions=5", "--benchmark_min_time=0.1", "--benchmark_report_aggregates_only=true"]
        subprocess.run(command, env=os.environ | cold, check=True, stdout=subprocess.DEVNULL)
        data = json.loads(output.read_text())
    results: report.Results = {name: {} for name in names}
    for row in data["benchmarks"]:
        if row["aggregate_name"] == "median":
            name, variant = row["run_name"].split("/")[:2]
            results[name][variant] = row | {"ms": row["real_time"]}
    return data["context"], results


def time_peer(peer: str, device_kind: str, results: report.Results) -> None:
    # A process each, since every peer keeps the device memory that it has used.
    command = [sys.executable, str(Path(__file__).with_name("peers.py")), peer, device_kind, *results]
    platform = {"JAX_PLATFORMS": "cpu"} if device_kind == "cpu" else {}
    lines = subprocess.run(command, env=os.environ | platform, check=True, stdout=subprocess.PIPE, text=True).stdout
    for row in map(json.loads, lines.splitlines()):
        results[row["workload"]][peer] = row


def disagreements(results: report.Results) -> list[str]:
    return [
        f"{name}: {variant} gives {row['answer']}, and sinter {rows['fused']['answer']}"
        for name, rows in results.items()
        for variant, row in rows.items()
        if variant not in ("prime", "tenth", "bare_launch")
        and not math.isclose(row["answer"], rows["fused"]["answer"], rel_tol=TOLERANCES.get(name, 1e-4))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built sinter_bench")
    parser.add_argument("workloads", nargs="*", help="all of them, if none is named")
    parser.add_argument("--into", type=Path, default=Path("build/results"), help="the folder for the table and chart")
    options = parser.parse_intermixed_args()
    if unknown := set(options.workloads) - set(workloads.WORKLOADS):
        parser.error(f"no workload is named {', '.join(sorted(unknown))}")

    context, results = time_sinter(options.program, options.workloads or list(workloads.WORKLOADS))
    kind = context["device_kind"]
    for peer in ["sinter", *PEERS[kind]]:
        if importlib.util.find_spec(peer) is None:
            print(f"{peer} is not installed, so it is left out", file=sys.stderr)
        else:
            time_peer(peer, kind, results)

    options.into.mkdir(parents=True, exist_ok=True)
    programs = {name: rows for name, rows in results.items() if name not in workloads.SINGLE_CALLS}
    groups = {f"{kind}-primitives": workloads.PRIMITIVES, f"{kind}-algebra": workloads.ALGEBRA}
    tables = {kind: programs} | {
        stem: {name: rows for name, rows in results.items() if workloads.WORKLOADS[name] in group}
        for stem, group in groups.items()
    }
    for stem, some in tables.items():
        if some:
            table = report.table(context, some)
            (options.into / f"{stem}.md").write_text(table)
            print(table)
    if programs:
        report.chart(context, programs, options.into / f"{kind}.png")
    if wrong := disagreements(results):
        sys.exit("The answers disagree:\n" + "\n".join(wrong))


if __name__ == "__main__":
    main()
