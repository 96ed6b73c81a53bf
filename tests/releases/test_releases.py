"""The two promises: each release's programs run on the library in build/dev, which also opens that release's files."""

import json
import sys
from pathlib import Path

import pytest
from commands import ANY_RANKS, QUICK, run

RELEASES = ["5e2cedc"]
ROOT = Path(__file__).parents[2]


def build_on(library, folder, *options):
    run("cmake", "--install", library, "--prefix", folder / "prefix")
    options = (*QUICK, "-DCMAKE_UNITY_BUILD=OFF", f"-DCMAKE_PREFIX_PATH={folder / 'prefix'}", *options)
    run("cmake", "-S", Path(__file__).parent, "-B", folder, *options)
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module", params=RELEASES)
def source(request):
    folder = ROOT / "build/releases" / request.param / "source"
    if not folder.exists():
        folder.mkdir(parents=True)
        run("git", "archive", "-o", folder.parent / "source.tar", request.param, cwd=ROOT)
        run("tar", "-xf", folder.parent / "source.tar", "-C", folder)
    return folder


@pytest.fixture(scope="module")
def today(source):
    return build_on(ROOT / "build/dev", source.parent / "today", f"-DRELEASE={source}")


@pytest.fixture(scope="module")
def then(source):
    library = source.parent / "library"
    run("cmake", "-S", source, "-B", library, *QUICK, "-DBUILD_TESTING=0", "-DSINTER_BUILD_EXAMPLES=0")
    run("cmake", "--build", library)
    return build_on(library, source.parent / "then")


def test_its_files_and_its_generators_give_the_same_bits(then, today, tmp_path):
    cache = {"SINTER_CACHE_DIR": str(tmp_path / "cache")}  # today's library also meets the old one's kernels
    written = run(then / "files", "write", cwd=tmp_path, **cache)
    assert len(written.splitlines()) > 20
    assert run(today / "files", cwd=tmp_path, **cache) == written


def test_its_examples_pass_its_own_tests(source, today):
    scripts = [source / f"tests/programs/test_{name}.py" for name in ("monte_carlo", "opencl")]
    report = run(
        sys.executable, "-m", "pytest", "-q", *scripts, "-k", "not info", cwd=source, SINTER_TEST_PROGRAMS=str(today)
    )
    assert " passed" in report


def test_its_other_examples_run(today, tmp_path):
    examples = today / "examples"
    assert "3.14" in run(examples / "pi")
    assert "3.14" in run(examples / "demo", cwd=tmp_path)
    run(
        examples / "picture",
        next(tmp_path.glob("*.png")),
        "gray",
        "gaussian=2",
        "sobel",
        "otsu",
        "out.jpg",
        cwd=tmp_path,
    )
    assert (tmp_path / "out.jpg").read_bytes().startswith(b"\xff\xd8")
    for name in ("mpi_option", "mpi_heat"):
        assert run("mpiexec", "-n", "2", examples / name, cwd=tmp_path, **ANY_RANKS)


def test_its_benchmarks_run(today, tmp_path):
    options = ["--benchmark_filter=-/(unfused|prime|tenth)/", "--benchmark_min_time=0", "--benchmark_format=json"]
    rows = json.loads(run(today / "bench/sinter_bench", *options, cwd=tmp_path))["benchmarks"]
    assert len(rows) > 20
    assert not [row for row in rows if row.get("error_occurred")]
    assert run("mpiexec", "-n", "2", today / "bench/sinter_scaling", **ANY_RANKS)
