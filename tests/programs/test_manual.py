"""Builds the manual's code outside the checkout, against the installed and moved package, and runs it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["SINTER_TEST_PROGRAMS"])


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_readme_shows_the_example():
    assert blocks("README.md", "cpp") == [(ROOT / "examples/pi.cpp").read_text()]
    assert {page.name for page in ROOT.glob("docs/*.md") if blocks(page, "cpp")} == {"guide.md", "architecture.md"}


def test_the_walk_through_the_compiler_shows_real_dumps(run, tmp_path):
    assert blocks("docs/architecture.md", "cpp") == [(ROOT / "tests/programs/distances.cpp").read_text()]
    run("distances", SINTER_DRY_RUN="gpu", SINTER_DUMP="dumps")
    dumps = {path.name: path.read_text() for path in (tmp_path / "dumps/plan-0001").iterdir()}
    shown = dict(
        re.findall(r"<!-- (\S+) -->\n```\w*\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)
    )
    assert shown == {name: dumps[name] for name in shown}
    # What is not shown has changed nothing, or is a part of the plan's own text.
    assert all(any(text in other for other in shown.values()) for text in dumps.values())


def test_one_plan_serves_a_slice_wherever_it_starts(run, tmp_path):
    run("sinter_tests", "slices that differ in their starts share a kernel", SINTER_DUMP="dumps")
    # Under each of two schedules, 100 pairs of rows: 36 have a row near an end, and some of the rest lie side by side.
    assert len(list((tmp_path / "dumps").iterdir())) <= 2 * 50


@pytest.mark.skipif(not (BUILD / "CMakeCache.txt").exists(), reason="there is no build tree to install from")
def test_the_manuals_code_runs_against_the_installed_package(tmp_path):
    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    prelude, *examples = blocks("docs/guide.md", "cpp")
    (tmp_path / "guide.cpp").write_text(
        prelude + "int main() {\n" + "".join(f"{{\n{code}}}\n" for code in examples) + "}\n"
    )
    (tmp_path / "readme.cpp").write_text(blocks("README.md", "cpp")[0])
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\nadd_executable(your_program readme.cpp)\n"
        + blocks("README.md", "cmake")[0]
        + "add_executable(guide guide.cpp)\ntarget_link_libraries(guide PRIVATE sinter::image sinter::eigen)\n"
    )
    # The library's own compiler and flags, in case they must match.
    cache = dict(re.findall(r"^(CMAKE_CXX_\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    tools = [
        f"-DCMAKE_CXX_COMPILER={cache['CMAKE_CXX_COMPILER']}",
        f"-DCMAKE_CXX_FLAGS={cache['CMAKE_CXX_FLAGS']} {cache['CMAKE_CXX_FLAGS_RELEASE']}",
    ]
    cmake = os.environ["CMAKE_COMMAND"]
    run(cmake, "--install", BUILD, "--prefix", "first")
    (tmp_path / "first").rename(tmp_path / "prefix")
    run(cmake, "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}", *tools)
    run(cmake, "--build", "build")

    assert float(run("build/your_program")) == pytest.approx(3.14159, abs=2e-4)
    promised = re.findall(r"// prints (.*)", "".join(examples))
    assert [line for line in run("build/guide").splitlines() if line in promised] == promised


@pytest.mark.skipif(not shutil.which("g++"), reason="Clang shows a cure only in the note after its error")
def test_the_usual_slips_name_their_cure():
    cures = {
        "if (a > 0) {}": "sn::any(mask).item()",
        "double x = sn::sum(a);": ".item()",
        "a(0) = a(1);": "a.at(i) = b",
    }
    cures |= {"a[0] = 1;": "a.at(i) = b", "bool b = sn::all(a);": ".item()", "while (sn::max(a) > 1) {}": "sn::where"}
    lines = ["#include <sinter/sinter.hpp>", "namespace sn = sinter;", "void f(sn::Array<float> a) {", *cures, "}"]
    program = "\n".join(lines)
    command = ["g++", "-std=c++20", "-fsyntax-only", f"-I{ROOT / 'include'}", "-xc++", "-"]
    errors = re.findall(r"error: .*", subprocess.run(command, input=program, capture_output=True, text=True).stderr)
    for error, cure in zip(errors, cures.values(), strict=True):
        assert cure in error
