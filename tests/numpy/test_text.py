import csv
import io
import random

import numpy as np
import pytest
from harness import ALL_DTYPES, assert_same, sn
from sinter import Error, FileError
from values import awkward, sample

TABLE = np.array([[1.5, -2, 300], [0.25, 5e-7, 6]])
CLEAN = "1.5 -2 300\n0.25 5e-7 6\n"


@pytest.fixture
def load(tmp_path):
    def load_text(contents, dtype="f8", **layout):
        path = tmp_path / "table.txt"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return sn.loadtxt(path, dtype, **layout)

    return load_text


@pytest.mark.parametrize(
    "contents",
    [
        CLEAN,
        CLEAN.replace(" ", ","),
        CLEAN.replace(" ", ", "),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", " | "),
        CLEAN.replace(" ", ";"),
        CLEAN.replace(" ", ";").replace(".", ","),
        CLEAN.replace(" ", "\t").replace(".", ","),
        CLEAN.replace(".", ","),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("-2", "\u22122").replace(" ", "\u00a0"),
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(" ", "\t").encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        "  1.5\t -2   +300  # the first\n\n \n.25 5E-07 6.\n\x1a",
        "Run 7 of 2024, as measured\n\nx,y,z\n1.5,-2,300\n,,\n0.25,5e-7,6\n,,\n",
        "sep=;\nH\xf6he;Gr\xf6\xdfe;T\n1,5;-2;300;;\n0,25;5E-07;6;;\n".encode("cp1252"),
        '"x, in m","y","z"\n"1,5","-2","300"\n"0,25","5e-7","6"\n',
        "Run 7 of 2024\n" + CLEAN,
        "A long title in words\nRun 7 of 2024\nx y z\n" + CLEAN,
        "Report,,\n,,\nDate,2024-01-01\nx,y,2theta\nm,s,kg\n" + CLEAN.replace(" ", ","),
        "x | y | z\n---|---|---\n" + CLEAN.replace(" ", " | "),
        '"The ""x""\r\nin m",y,"#z"\n' + CLEAN.replace(" ", ","),
        '# 5" discs\n"Run\n' + CLEAN,
        ",x,y,z\n,1.5,-2,300\n,0.25,5e-7,6\n",
    ],
)
def test_text_as_people_save_it_gives_the_same_array(contents, load):
    assert_same(load(contents), TABLE)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("1,2,3\n4,5\n", "line 2: it has 2 values, and line 1 has 3"),
        ("1 2\n\n3 4 5\n", "line 3: it has 3 values, and line 1 has 2"),
        ("1,2,3\n4,,6\n", "line 2: a value is missing"),
        ("1,,3\n4,5,6\n", "line 1: a value is missing"),
        ("x,y\n#DIV/0!,2\n3,4\n", "line 2: '#DIV/0!' is not a number"),
        ("x,y,z\n1,2,\n3,4,\n", "line 2: column 2 has no values"),
        ("1,,2\n3,,4\n", "line 1: column 1 has no values"),
        ("1,2,x\n4,5,6\n", "line 1: 'x' is not a number"),
        ("NA,NA\n4,5\n", "line 1: 'NA' is not a number"),
        ("1.5x\n2.5\n", "line 1: '1.5x' is not a number"),
        ("name,2020,2021\n1,2,3\n", "line 1: 'name' is not a number; set skiprows"),
        ("1,2\n3,4\ntotal,6\n", "line 3: 'total' is not a number"),
        ("1,234\t5\n7\t12,500\n", "line 1: the ',' in '1,234' may be a decimal mark or may group thousands"),
        ("7;5\n1.234;5\n", "line 2: the '.' in '1.234' may be"),
        ("1,5;2\n1.234;5\n", "line 2: '1.234' has a '.', but the decimal mark is ','"),
        ("1;2\n1.234,5;5\n", "line 2: '1.234,5' is not a number"),
        ("height\n1,5\n2,25\n", "line 2: '1,5' may be one number or two"),
        ("1,5\n2,05\n", "line 2: '2,05' may be one number or two"),
        ("1,5\n2\n", "line 2: .*set decimal"),
        ("a b\nc d\n", "no line holds just numbers"),
        (CLEAN.encode("utf-16-le"), "line 1: this is not text"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_an_error_with_its_line(contents, cause, load):
    with pytest.raises(FileError, match=f"table.txt: .*{cause}"):
        load(contents)


@pytest.mark.parametrize(
    ("contents", "usecols", "values"),
    [
        ('name,size\n5" disc,1\nplate,2\ncup,3', [1], [1, 2, 3]),
        ('name,size\n"5 disc,1\nplate,2\n"cup",3', [1], [1, 2, 3]),
        ('name,size\n"two\nlines",1\nplate,2\ncup,3', [1], [1, 2, 3]),
        ('name,size\nplate,2\n"#1",1\ncup,3', [1], [2, 1, 3]),
        ('name,size\n"a ""b"", c",1\n"\n#,9\n",2', [1], [1, 2]),
        ("Plates,\n,\nname,size\nplate,2\ncup,3", [-1], [2, 3]),
        ("Plates\nplate,2\ncup,3", [1], [2, 3]),
        ("Plates\n\nsize\n[mm]\n2\n\n3", [], [2, 3]),
    ],
)
def test_no_row_is_lost(contents, usecols, values, load):
    assert_same(load(contents, usecols=usecols), np.array(values, "f8"))


@pytest.mark.parametrize(
    ("contents", "usecols", "line", "values"),
    [
        ("id,area\n1,\n2,5\n3,6", [1], 2, [np.nan, 5, 6]),
        ("name,area\nplate,\ncup,5", [1], 2, [np.nan, 5]),
        ("plate,\ncup,5", [1], 1, [np.nan, 5]),
        ('area\n4\n""\n6\n', [], 3, [4, np.nan, 6]),
        ('area\n""\n4\n""', [], 2, [np.nan, 4, np.nan]),
        ("area\nNA\nnull\n", [], 2, [np.nan, np.nan]),
        ("x\ty\tz\n\t#N/A\t\n1\t\t\n\t\t\n", [], 3, [[np.nan] * 3, [1, np.nan, np.nan], [np.nan] * 3]),
        ('x,y\n"a\nb",1\nc,?', [1], 4, [1, np.nan]),
    ],
)
def test_missing_values_are_nan_or_an_error_that_says_so(contents, usecols, line, values, load):
    with pytest.raises(FileError, match=f"line {line}: .*missing"):
        load(contents, usecols=usecols)
    assert_same(load(contents, usecols=usecols, missing=True), np.array(values))


@pytest.mark.parametrize(
    ("contents", "usecols", "line"),
    [
        ("id,area\n1,failed\n2,5\n3,6", [1], 2),
        ("1,failed\n2,5\n3,6", [1], 1),
        ("name,area\n\nplate,failed\ncup,5", [1], 3),
        ("name,area\nplate\ncup,5", [1], 2),
        ("plate #1,4\ncup,5", [1], 1),
        ("width\n12 px\n13\n14", [], 2),
        ("12 px\n13\n14", [], 1),
        ("<5\n13", [], 1),
        ("Width in px\nfailed\n13", [], 2),
        ("width\nabout 12\n13", [], 2),
        ("x,y\nfailed,failed\n1,2", [], 2),
        ("x,y,z\n1,oops\n4,5,6", [], 2),
    ],
)
def test_a_first_row_that_may_be_data_is_an_error(contents, usecols, line, load):
    for missing in (False, True):
        with pytest.raises(FileError, match=f"line {line}: .*skiprows"):
            load(contents, usecols=usecols, missing=missing)


def test_what_the_csv_module_writes_reads_back(seed, load):
    rng = random.Random(seed)
    for _ in range(100):
        values = [rng.choice([rng.uniform(-9, 9), rng.randrange(99), np.nan]) for _ in range(rng.randrange(2, 6))] + [
            0.5
        ]
        delimiter = rng.choice(",;\t")
        writer = csv.writer(
            text := io.StringIO(), delimiter=delimiter, quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        )
        writer.writerow(["name", "size"])
        for value in values:
            writer.writerow(["n" + "".join(rng.choices('a1 ",;\n\r', k=4)), "" if np.isnan(value) else value])
        assert_same(load(text.getvalue(), delimiter=delimiter, usecols=[1], missing=True), np.array(values))


def test_options_settle_doubts(load):
    assert_same(load("1,5\n2,05\n", decimal=","), np.array([1.5, 2.05]))
    assert_same(load("1,5\n2,05\n", delimiter=","), np.array([[1.0, 5], [2, 5]]))
    assert_same(load("1,5\n2,5\n"), np.array([[1.0, 5], [2, 5]]))
    assert_same(load("1.234;5\n", decimal="."), np.array([1.234, 5]))
    assert_same(load("id,2020\n1,2\n", skiprows=1), np.array([1.0, 2]))
    assert_same(load("who,a,b\nAnn Lee,1,2\nBo,3,4\n", usecols=(-1, 1)), np.array([[2.0, 1], [4, 3]]))
    with pytest.raises(Error, match="decimal and delimiter"):
        load("1", decimal=",", delimiter=",")


@pytest.mark.filterwarnings("ignore:loadtxt")
@pytest.mark.parametrize("ndmin", [0, 1, 2])
@pytest.mark.parametrize("contents", ["", "5", "1 2 3", "1\n2\n", "nan -inf\n1e999 -1e-999\n"])
def test_shapes_and_special_values_are_numpys(contents, ndmin, load):
    assert_same(load(contents, ndmin=ndmin), np.loadtxt(contents.splitlines(), ndmin=ndmin))


@pytest.mark.parametrize(
    ("contents", "dtype"), [("1.5", "i4"), ("256", "u1"), ("-1", "u8"), ("-129", "i1"), ("1+2j", "f4"), ("nan", "i8")]
)
def test_a_value_that_the_type_cannot_hold_is_an_error(contents, dtype, load):
    with pytest.raises(FileError, match=f"line 1: .* does not fit {np.dtype(dtype)}"):
        load(contents, dtype)


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_numpy_and_sinter_read_each_others_text(dtype, load, tmp_path):
    values = sample(60, dtype, special=0.3) if dtype.kind == "c" else awkward(dtype)
    a = np.stack([values, values[::-1]], 1)
    sn.savetxt(tmp_path / "a.csv", a, delimiter=",", header="first\nsecond")
    assert (tmp_path / "a.csv").read_text().startswith("# first\n# second\n")
    assert_same(np.loadtxt(tmp_path / "a.csv", dtype, delimiter=","), a)
    assert_same(load((tmp_path / "a.csv").read_bytes(), dtype), a)
    plain = sample((4, 3), dtype)
    np.savetxt(tmp_path / "b.txt", plain)
    assert_same(load((tmp_path / "b.txt").read_bytes(), dtype), plain)


def test_digits(tmp_path):
    for digits, text in [(0, "0.1\n0.33333334\n"), (3, "0.1\n0.333\n")]:
        sn.savetxt(tmp_path / "a.txt", np.array([0.1, 1 / 3], "f4"), digits=digits)
        assert (tmp_path / "a.txt").read_text() == text
