"""The shared library for C, and the jar."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["SINTER_TEST_PROGRAMS"])
JAR = BUILD / "sinter.jar"
needs_jar = pytest.mark.skipif(not JAR.exists(), reason="it is built without Java")


def output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0 and "WARNING" not in result.stdout, result.stdout + result.stderr
    return result.stdout


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def assert_prints_what_it_says(code, printed):
    promised = re.findall(r"prints (.*?)(?: \*/)?$", code, re.MULTILINE)
    assert promised and printed.splitlines() == promised


def test_the_c_library_exports_its_header_and_nothing_else():
    """A name may be added to the list, and never taken from it."""
    listed = (ROOT / "tests/c/symbols.txt").read_text().split()
    exported = output("nm", "--dynamic", "--defined-only", "--format=just-symbols", BUILD / "libsinter_c.so.1").split()
    assert sorted(exported) == ["SINTER_1", *(f"{name}@@SINTER_1" for name in listed)]
    assert sorted(re.findall(r"^SINTER_API .*?(\w+)\(", (ROOT / "include/sinter/sinter.h").read_text(), re.M)) == listed


def test_the_c_page(tmp_path):
    (code,) = blocks("docs/c.md", "c")
    (tmp_path / "page.c").write_text(code)
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{ROOT}/include", f"-Wl,-rpath,{BUILD}"]
    output("cc", *flags, "page.c", f"-L{BUILD}", "-lsinter_c", cwd=tmp_path)
    assert_prints_what_it_says(code, output(tmp_path / "a.out"))


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    page = 'import sinter.*; final class Page { @SuppressWarnings("try") public static void main(String[] unused) {\n'
    (folder / "Page.java").write_text(page + "".join(f"{{{code}}}" for code in blocks("docs/java.md", "java")) + "}}")
    sources = [folder / "Page.java", *ROOT.glob("examples/java/*.java"), *ROOT.glob("tests/java/*.java")]
    output("javac", "-Xlint:all", "-Werror", "-cp", JAR, "-d", folder, *sources)
    return lambda *words: output("java", "-cp", f"{JAR}:{folder}", *words, cwd=folder)


@needs_jar
@pytest.mark.parametrize("ending", ["return", "exit"])
def test_java_arrays(java, ending):
    assert java("ArrayTest", ending) == ""


@needs_jar
def test_the_java_page(java):
    assert_prints_what_it_says("".join(blocks("docs/java.md", "java")), java("Page"))
    with zipfile.ZipFile(BUILD / "sinter-javadoc.jar") as javadoc:
        assert b"The running sum" in javadoc.read("sinter/Array.html")


@needs_jar
def test_the_java_examples(java, tmp_path):
    assert float(java("Pi")) == pytest.approx(np.pi, abs=2e-3)
    picture = np.uint8(np.hypot(*np.ogrid[-20:20, -30:30]) < 12) * 200
    Image.fromarray(picture).save(tmp_path / "disc.png")
    java("Edges", tmp_path / "disc.png", tmp_path / "edges.png")
    slope = ndimage.generic_gradient_magnitude(ndimage.gaussian_filter(picture / 255, 1.5), ndimage.sobel)
    np.testing.assert_allclose(Image.open(tmp_path / "edges.png"), 255 * slope / slope.max(), atol=0.6)
