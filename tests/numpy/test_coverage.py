"""Keeps the manual's lists of functions true."""

import inspect
import re
from pathlib import Path

import pytest
from test_functions import TABLE
from test_library import CASES

ROOT = Path(__file__).parents[2]


def public_functions():
    """What the headers declare outside `detail`, at the start of a line or through a macro."""
    table = (ROOT / "include/sinter/detail/operations.def").read_text()
    names = set(re.findall(r"^SINTER_(?:OP|BUILTIN|ALIAS)\((\w+)", table, re.MULTILINE))
    for header in (ROOT / "include/sinter").glob("**/*.hpp"):
        text = re.sub(
            r"namespace ((?:sinter::)?detail(?:::\w+)?) \{.*?\n\}  // namespace \1\n",
            "",
            header.read_text(),
            flags=re.DOTALL,
        )
        text = re.sub(r"^requires \S+<.*?> ", "", text, flags=re.MULTILINE)
        names |= set(re.findall(r"^SINTER_[A-Z_]+\((\w+)[,)]", text, re.MULTILINE))
        names |= set(re.findall(r"^(?![\s/#}]|template|requires|using|SINTER)[^(=\n]*[ >&](\w+)\(", text, re.MULTILINE))
    return names


def test_the_table_accounts_for_each_function_of_the_standard():
    standard = pytest.importorskip("array_api_strict")
    assert standard.__array_api_version__ == "2025.12"
    core = {
        name
        for name in standard.__all__
        if inspect.isfunction(getattr(standard, name)) and "__" not in name and "flags" not in name
    }
    assert len(core) == 135

    section = (ROOT / "docs/numpy.md").read_text().split("## The standard's 135 functions")[1].split("\n## ")[0]
    spellings = {}
    for names, spelling in re.findall(r"^\| (`.*?) \| (.*?) \|", section, re.MULTILINE):
        for name in re.findall(r"`(\w+)`", names):
            assert name not in spellings
            spellings[name] = name if spelling == "The same" else (re.findall(r"^`(\w+)", spelling) or [None])[0]
    assert set(spellings) == core
    assert [name for name, spelling in spellings.items() if spelling is None] == ["from_dlpack"]

    typed_tests = "".join(path.read_text() for path in ROOT.glob("tests/*_test.cpp"))
    for spelling in filter(None, spellings.values()):
        assert spelling in public_functions() | {"result_type"}
        assert spelling in TABLE or spelling in CASES or re.search(rf"sn::{spelling}[<(]", typed_tests), spelling


def test_the_reference_has_each_public_function():
    described = set(
        re.findall(
            r"`(?:\w+::)*(\w+)[`(<]",
            "".join(
                (ROOT / f"docs/{page}.md").read_text()
                for page in ("reference", "opencl", "monte-carlo", "images", "ndimage", "derivatives")
            ),
        )
    )
    assert len(public_functions()) > 180
    assert public_functions() - described == set()
