"""Plans a corpus of programs with two builds, with no device, and shows which kernels differ."""

import argparse
import difflib
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLES = ["pi", "demo", "monte_carlo_pi", "monte_carlo_option", "monte_carlo_integral"]
SEEDS = range(8)


def corpus(build: Path) -> dict[str, list[str]]:
    """The command of each program. Both builds run this checkout's random programs."""
    plans = str(build / "bench/sinter_plans")
    script = [sys.executable, "-B", str(ROOT / "tests/numpy/programs.py")]
    commands = {f"bench-{name}": [plans, name] for name in subprocess.check_output([plans], text=True).split()}
    commands |= {f"example-{name}": [str(build / "examples" / name)] for name in EXAMPLES}
    families = subprocess.check_output(script, env=environment(build, "gpu"), text=True).split()
    return commands | {f"random-{name}": [*script, name, *map(str, SEEDS)] for name in families}


def environment(build: Path, target: str) -> dict[str, str]:
    return os.environ | {"SINTER_DRY_RUN": target, "PYTHONPATH": str(build / "bindings/python")}


def dump(build: Path, into: Path) -> None:
    def run(target: str, name: str, command: list[str]) -> None:
        folder = into / f"{target}-{name}"
        folder.mkdir(parents=True)
        subprocess.run(
            command,
            env=environment(build, target) | {"SINTER_DUMP": str(folder)},
            cwd=folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    shutil.rmtree(into, ignore_errors=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(run, target, *program) for program in corpus(build).items() for target in ("gpu", "cpu")]
    for job in jobs:
        job.result()


def kernels(folder: Path) -> dict[str, str]:
    return {str(path.relative_to(folder)): path.read_text() for path in sorted(folder.glob("plan-*/kernel-*.cl"))}


def compare(before: Path, after: Path, patch: Path) -> None:
    totals: Counter[str] = Counter()
    with patch.open("w") as out:
        for program in sorted({path.name for side in (before, after) for path in side.iterdir()}):
            old, new = kernels(before / program), kernels(after / program)
            changed = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
            totals.update(kernels=len(new), changed=len(changed))
            if not changed:
                continue
            sizes = [f"{len(side)} kernels of {sum(map(len, side.values()))} bytes" for side in (old, new)]
            print(f"{program}: {len(changed)} differ; {sizes[0]}, now {sizes[1]}")
            for name in changed:
                lines = [side.get(name, "").splitlines(keepends=True) for side in (old, new)]
                out.writelines(difflib.unified_diff(lines[0], lines[1], f"a/{program}/{name}", f"b/{program}/{name}"))
    print(
        f"{totals['changed']} of {totals['kernels']} kernels differ" + (f": see {patch}" if totals["changed"] else "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path, help="a build folder")
    parser.add_argument("after", type=Path, help="another")
    options = parser.parse_args()
    before, after = options.before.resolve(), options.after.resolve()
    for build in (before, after):
        dump(build, build / "dumps")
    compare(before / "dumps", after / "dumps", after / "replay.diff")


if __name__ == "__main__":
    main()
