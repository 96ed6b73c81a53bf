import numpy as np
import pytest
from bridge import ALL_DTYPES, Error, FileError, assert_same, one, sn
from values import awkward, sample

TABLE = np.array([[1.5, -2, 300], [0.25, 5e-7, 6]])
CLEAN = "1.5 -2 300\n0.25 5e-7 6\n"


@pytest.fixture
def load(tmp_path):
    def load_text(contents, dtype="f8", delimiter="\0", decimal="\0", skiprows=0, usecols=(), ndmin=0):
        path = tmp_path / "table.txt"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return one("loadtxt", sn.full((), 0, dtype), path, ord(delimiter), ord(decimal), skiprows, usecols, ndmin)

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
    one("savetxt", sn.array(a), tmp_path / "a.csv", ord(","), True, 0)
    assert (tmp_path / "a.csv").read_text().startswith("# first\n# second\n")
    assert_same(np.loadtxt(tmp_path / "a.csv", dtype, delimiter=","), a)
    assert_same(load((tmp_path / "a.csv").read_bytes(), dtype), a)
    plain = sample((4, 3), dtype)
    np.savetxt(tmp_path / "b.txt", plain)
    assert_same(load((tmp_path / "b.txt").read_bytes(), dtype), plain)


def test_digits(tmp_path):
    for digits, text in [(0, "0.1\n0.33333334\n"), (3, "0.1\n0.333\n")]:
        one("savetxt", sn.array(np.array([0.1, 1 / 3], "f4")), tmp_path / "a.txt", ord(" "), False, digits)
        assert (tmp_path / "a.txt").read_text() == text
