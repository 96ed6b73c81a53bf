"""Builds the README's program outside the checkout, in each way that sinter can be had. It takes several builds."""

import json
import re
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from commands import QUICK, run

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()
COMPONENTS = """#include <sinter/image.hpp>
#include <sinter/mpi.hpp>
int main() {
  sinter::image::write("a.jpg", sinter::zeros<unsigned char>({2, 3}));
  std::cout << sinter::mpi::World().gather(sinter::image::read("a.jpg")).shape();
}
"""


def block(language, starting=""):
    return re.search(rf"```{language}\n({starting}.*?)```", README, re.DOTALL)[1]


def build_project(folder, text, *options):
    (folder / "main.cpp").write_text(block("cpp"))
    (folder / "components.cpp").write_text(COMPONENTS)
    opening = "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\nadd_executable(your_program main.cpp)\n"
    (folder / "CMakeLists.txt").write_text(opening + text)
    run("cmake", "-Bbuild", *QUICK, *options, cwd=folder)
    run("cmake", "--build", "build", cwd=folder)
    assert_finds_pi(folder / "build/your_program")


def assert_finds_pi(*command, **variables):
    assert float(run(*command, **variables)) == pytest.approx(3.14159, abs=2e-4)


@pytest.fixture(scope="module", params=["static", "shared"])
def built(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    options = [
        f"-DBUILD_SHARED_LIBS={int(request.param == 'shared')}",
        "-DBUILD_TESTING=0",
        "-DSINTER_BUILD_EXAMPLES=0",
    ]
    run("cmake", "-S", ROOT, "-B", folder, *QUICK, *options)
    run("cmake", "--build", folder)
    return folder


@pytest.fixture
def prefix(built, tmp_path):
    run("cmake", "--install", built, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "moved")


def test_find_package(prefix, tmp_path):
    more = "add_executable(more components.cpp)\ntarget_link_libraries(more PRIVATE sinter::image sinter::mpi)\n"
    build_project(tmp_path, block("cmake", "find_package") + more, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run("build/more", cwd=tmp_path) == "(2, 3)"
    assert ": right" in run(prefix / "bin/sinter-info")


def test_pkg_config(prefix, tmp_path):
    modules = next(prefix.rglob("pkgconfig"))
    for compiler, source, names in [("c++", block("cpp"), "sinter"), ("mpicxx", COMPONENTS, "sinter-image sinter-mpi")]:
        (tmp_path / "main.cpp").write_text(source)
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", *names.split(), PKG_CONFIG_PATH=str(modules)))
        run(compiler, "-std=c++20", "main.cpp", *flags, "-o", names.split()[0], cwd=tmp_path)
    assert_finds_pi(tmp_path / "sinter", LD_LIBRARY_PATH=str(modules.parent))
    assert run("./sinter-image", cwd=tmp_path, LD_LIBRARY_PATH=str(modules.parent)) == "(2, 3)"


def test_the_debian_package(built, tmp_path):
    run("cpack", "--config", built / "CPackConfig.cmake", cwd=tmp_path)
    (package,) = tmp_path.glob("libsinter-dev_*.deb")
    assert "Inst libsinter-dev" in run("apt-get", "install", "--simulate", package)
    run("dpkg", "--extract", package, tmp_path / "root")
    build_project(tmp_path, block("cmake", "find_package"), f"-DCMAKE_PREFIX_PATH={tmp_path / 'root/usr'}")


def test_fetch_content_builds_only_the_library_and_leaks_no_flags(tmp_path):
    text = f"""include(FetchContent)
        FetchContent_Declare(sinter GIT_REPOSITORY {ROOT.as_uri()} GIT_TAG {run("git", "rev-parse", "HEAD", cwd=ROOT)})
        FetchContent_MakeAvailable(sinter)
        target_link_libraries(your_program PRIVATE sinter::sinter)"""
    build_project(tmp_path, text, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    build = tmp_path / "build"
    assert {path.name for path in (build / "_deps/sinter-build").rglob("lib*.*") if path.is_file()} == {"libsinter.a"}
    (own,) = (
        each for each in json.loads((build / "compile_commands.json").read_text()) if "your_program" in each["file"]
    )
    flags = {word[:2] for word in shlex.split(own["command"]) if word.startswith("-")}
    assert flags == {"-I", "-O", "-s", "-o", "-c"}  # the headers, the project's own -O0, and -std
    assert not re.search("^(BUILD_TESTING|CPACK_)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_c_programs_need_no_cpp(prefix, tmp_path):
    (tmp_path / "main.c").write_text(re.search("```c\n(.*?)```", (ROOT / "docs/c.md").read_text(), re.DOTALL)[1])
    modules = next(prefix.rglob("pkgconfig"))
    run(
        "cc",
        "main.c",
        *shlex.split(run("pkg-config", "--cflags", "--libs", "sinter-c", PKG_CONFIG_PATH=str(modules))),
        cwd=tmp_path,
    )
    assert run(tmp_path / "a.out", LD_LIBRARY_PATH=str(modules.parent)).startswith("14 77")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(user C)\nfind_package(sinter REQUIRED COMPONENTS c)\n"
        "add_executable(main main.c)\ntarget_link_libraries(main PRIVATE sinter::c)\n"
    )
    run("cmake", "-Bbuild", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build/main").startswith("14 77")


def test_a_wheel_from_the_git_url(tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, quick = tmp_path / "venv/bin/pip", "-Ccmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0"
    run(pip, "wheel", "--no-deps", quick, f"git+{ROOT.as_uri()}", cwd=tmp_path)
    (wheel,) = tmp_path.glob("sinter-*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()} == {"sinter"}
    assert {"sinter/py.typed", "sinter/linalg.pyi"} <= set(zipfile.ZipFile(wheel).namelist())
    run(pip, "install", wheel)
    assert run(tmp_path / "venv/bin/python", "-c", block("python"), cwd=tmp_path) == "3.142\n"


def test_the_jar_from_the_git_url(tmp_path):
    run("git", "clone", "-q", ROOT.as_uri(), tmp_path)
    run("cmake", "--preset", "java", *QUICK, cwd=tmp_path)
    run("cmake", "--build", "--preset", "java", cwd=tmp_path)
    jar = (tmp_path / "build/java/sinter.jar").rename(tmp_path / "moved.jar")
    shutil.rmtree(tmp_path / "build")
    assert "3.14" in run("java", "-cp", jar, "examples/java/Pi.java", cwd=tmp_path)


def test_windows(tmp_path):
    run("cmake", "--preset", "windows", cwd=ROOT)
    run("cmake", "--build", "--preset", "windows", cwd=ROOT)
    program = ROOT / "build/windows/examples/pi.exe"
    assert "DLL Name: OpenCL.dll" in run("x86_64-w64-mingw32-objdump", "-p", program)
    if shutil.which("wine") is None:
        pytest.skip("it is built; to run it, install Wine")
    assert_finds_pi("wine", program, WINEPREFIX=str(tmp_path), WINEDEBUG="-all", SINTER_CACHE_DIR="")
