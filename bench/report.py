"""The table and the chart of one benchmark run."""

import statistics
from pathlib import Path
from typing import Any

import workloads

Rows = dict[str, dict[str, Any]]  # by variant or peer
Results = dict[str, Rows]  # by workload

PEER_NAMES = {
    "numpy": "NumPy",
    "numexpr": "numexpr",
    "eigen": "Eigen",
    "cupy": "CuPy",
    "jax": "JAX",
    "torch": "torch.compile",
}
OURS = {"unfused": "sinter, unfused", "sinter": "sinter, Python", "fused": "sinter"}
GROUPS = {
    "Kernels": workloads.CORE,
    "Numerical schemes": workloads.SCHEMES,
    "Primitives": workloads.PRIMITIVES,
    "Linear algebra, transforms and selection": workloads.ALGEBRA,
}


def lead(rows: Rows) -> float | None:
    """How many times as fast as the fastest peer sinter is."""
    times = [rows[peer]["ms"] for peer in PEER_NAMES if peer in rows]
    return min(times) / rows["fused"]["ms"] if times else None


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def _markdown(header: list[str], lines: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join("| " + " | ".join(cells) + " |\n" for cells in [header, rule, *lines])


def _times(results: Results, names: list[str], peers: list[str]) -> str:
    lines = []
    for name in names:
        rows = results[name]
        times = [rows[column]["ms"] if column in rows else None for column in [*peers, *OURS]]
        lines.append([name, *map(_figure, times), _figure(lead(rows))])
    if leads := [value for name in names if (value := lead(results[name])) is not None]:
        lines.append(
            ["**Geometric mean**", *[""] * (len(peers) + len(OURS)), f"**{_figure(statistics.geometric_mean(leads))}**"]
        )
    return _markdown(["Workload", *(PEER_NAMES[peer] for peer in peers), *OURS.values(), "Lead"], lines)


def table(context: dict[str, Any], results: Results) -> str:
    peers = [peer for peer in PEER_NAMES if any(peer in rows for rows in results.values())]
    versions = {
        PEER_NAMES[peer]: rows[peer]["version"]
        for rows in results.values()
        for peer in peers
        if "version" in rows.get(peer, {})
    }
    text = f"# Results on {context['device']}\n\nWritten by `./dev bench`; see [the method](../benchmarks.md). "
    text += f"The host has {context['num_cpus']} cores. Peers: {', '.join(map(' '.join, versions.items()))}.\n"
    text += "Times are median milliseconds. The lead is the fastest peer's time over sinter's, so below 1 is a loss.\n"
    for title, functions in GROUPS.items():
        if names := [function.__name__ for function in functions if function.__name__ in results]:
            text += f"\n## {title}\n\n" + _times(results, names, peers)
    if rows := results.get("small_chain"):
        columns = {"bare_launch": "A bare launch and wait", "fused": "sinter"} | {
            peer: PEER_NAMES[peer] for peer in peers
        }
        text += "\n## Latency\n\n`small_chain`, on 1,024 elements, in microseconds.\n\n"
        text += _markdown(list(columns.values()), [[_figure(1000 * rows[column]["ms"]) for column in columns]])
    lines = []
    for name, rows in results.items():
        fused = rows["fused"]
        counts = [f"{fused['launches']:.0f}", f"{rows['unfused']['launches']:.0f}", f"{fused['first_call_s']:.2f}"]
        ratios = [f"{rows['prime']['ms'] / fused['ms']:.2f}", f"{fused['ms'] / rows['tenth']['ms']:.1f}"]
        if name != "small_chain":
            lines.append([name, *counts, *ratios])
    header = [
        "Workload",
        "Launches",
        "Unfused",
        "Cold first call, s",
        "Prime sizes",
        "Ten times the size",
    ]
    text += "\n## Launches, compiling and scaling\n\nThe last two columns are ratios of times.\n\n"
    return text + _markdown(header, lines)


def chart(context: dict[str, Any], results: Results, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    leads = {
        name: value for name, rows in results.items() if name != "small_chain" and (value := lead(rows)) is not None
    }
    figure = Figure(figsize=(7, 1.2 + 0.26 * len(leads)), layout="constrained")
    axes = figure.subplots()
    colours = ["#2a6fb0" if value >= 1 else "#c0504d" for value in leads.values()]
    # Ratios grow from 1, on a scale where half and double are equally far from it.
    bars = axes.barh(list(leads), [value - 1 for value in leads.values()], left=1, color=colours, log=True)
    axes.bar_label(bars, [f"{_figure(value)}×" for value in leads.values()], padding=3)
    axes.xaxis.set_major_locator(LogLocator(subs=[1, 2, 5]))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.use_sticky_edges = False
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.margins(x=0.12, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    peers = [name for peer, name in PEER_NAMES.items() if any(peer in rows for rows in results.values())]
    axes.set(title=f"sinter on {context['device']}", xlabel=f"Speed over the fastest of {', '.join(peers)}")
    figure.savefig(path, dpi=110)
