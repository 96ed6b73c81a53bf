"""`ndimage` against SciPy's."""

import numpy as np
import pytest
import sinter
from harness import assert_same, use_device
from pictures import CAMERA, COINS, MASKS, field
from scipy import ndimage as scipy
from skimage.morphology import disk

ours = sinter.ndimage
MODES = ["constant", "nearest", "mirror", "reflect", "wrap"]
PHOTO, VOLUME = CAMERA.astype("f4") / 255, field((9, 14, 21))


def compare(name, a, *given, tolerance=0, **named):
    got, want = np.asarray(getattr(ours, name)(a, *given, **named)), getattr(scipy, name)(a, *given, **named)
    context = f"{name} of {a.dtype}{a.shape}, {given}, {named}"
    assert (got.dtype, got.shape) == (want.dtype, want.shape), context
    if a.dtype.kind == "f":
        tolerance *= np.finfo(a.dtype).eps * max(np.nanmax(abs(want), initial=0), np.nanmax(abs(a), initial=0))
    if tolerance:
        np.testing.assert_allclose(got.astype("f8"), want, rtol=0, atol=tolerance, err_msg=context)
    else:
        np.testing.assert_array_equal(got, want, err_msg=context)


@pytest.mark.parametrize(
    ("name", "a", "given", "named"),
    [
        ("gaussian_filter", VOLUME, [(0.6, 0, 1)], {"order": (1, 0, 2)}),
        ("gaussian_filter", PHOTO, [20], {"mode": "constant", "cval": 2}),
        ("gaussian_filter", CAMERA, [1], {}),
        ("gaussian_filter1d", PHOTO, [0.7, 0, 3], {"mode": "mirror"}),
        ("gaussian_laplace", PHOTO, [0.5], {"mode": "wrap"}),
        ("gaussian_gradient_magnitude", PHOTO, [0.5], {}),
        ("convolve", VOLUME, [field((2, 1, 3), 0)], {"origin": (-1, 0, 1)}),
        ("correlate", CAMERA, [field((6, 7), 0)], {"mode": "nearest"}),
        ("convolve1d", PHOTO, [[1, 2, 3, 4], 0], {"mode": "constant", "cval": 1}),
        ("sobel", CAMERA, [0], {}),
        ("prewitt", VOLUME, [1], {"mode": "constant", "cval": 3}),
        ("laplace", VOLUME, [], {}),
        ("uniform_filter", VOLUME, [(2, 30, 3)], {"mode": "constant", "cval": 1}),
        ("uniform_filter", CAMERA, [(4, 13)], {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_linear_filters(name, a, given, named):
    compare(name, a, *given, tolerance=16 * (a.dtype.kind == "f"), **named)


@pytest.mark.parametrize("mode", MODES)
def test_large_windows(mode, schedule):
    for size in [12, (40, 200)]:
        compare("maximum_filter", CAMERA, size, mode=mode, cval=200, origin=(3, -2))
        compare("uniform_filter", PHOTO, size, mode=mode, cval=2, tolerance=16)
    if mode in ("constant", "reflect"):
        compare("median_filter", CAMERA, 17, mode=mode, cval=9)
        compare("percentile_filter", VOLUME, -20, (3, 4, 5), mode=mode)
        compare("grey_erosion", CAMERA, footprint=disk(6)[1:], mode=mode, cval=255)


@pytest.mark.parametrize("size", [2, 6, 13])
def test_a_window_with_nan_gives_nan_at_every_size(size):
    a = PHOTO.copy()
    a[20, 30], a[50, 5], a[3, 80] = np.nan, np.inf, -np.inf
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(a, (size // 2, (size - 1) // 2), "symmetric"), (size,) * 2
    )
    assert_same(ours.maximum_filter(a, size), windows.max((2, 3)))
    assert_same(ours.median_filter(a, size), np.quantile(windows, 0.5, (2, 3), method="higher"))
    np.testing.assert_allclose(ours.uniform_filter(a, size), windows.mean((2, 3)), rtol=1e-5)


@pytest.mark.parametrize(
    "call",
    [
        lambda a, size: ours.median_filter(a, size),
        lambda a, size: ours.white_tophat(a, size),
        lambda a, size: ours.gaussian_filter(a, size / 8),
        lambda a, size: ours.convolve(a, a[:size, :size]),
        lambda a, size: sinter.image.bilateral(a, size / 6, 1),
        lambda a, size: sinter.image.match_template(a, a[:size, :size]),
    ],
)
def test_memory_does_not_grow_with_the_window(call):
    for size in [5, 35]:
        before = sinter.stats().bytes_in_use
        a = sinter.asarray(np.zeros((180, 200), "u1"))
        sinter.reset_stats()
        sinter.eval(call(a, size))
        assert sinter.stats().peak_bytes - before < 4 * (2 * 4 * a.size)


def test_morphology():
    slanted = np.array([[1, 1, 0], [0, 0, 1]])
    for name in ["grey_opening", "grey_closing", "white_tophat", "black_tophat", "morphological_gradient"]:
        compare(name, CAMERA, footprint=slanted)
    compare("median_filter", CAMERA, footprint=disk(1))
    compare("rank_filter", CAMERA, -2, (1, 4))
    compare("binary_erosion", MASKS["coins"], slanted, border_value=1)
    compare("binary_dilation", MASKS["dot"], iterations=0)
    compare("binary_opening", MASKS["volume"])
    compare("binary_closing", MASKS["coins"], disk(4), 2)
    assert_same(ours.generate_binary_structure(3, 2), scipy.generate_binary_structure(3, 2))


@pytest.mark.parametrize(
    ("mode", "order"), [*zip([*MODES, "grid-constant", "grid-wrap"], [3, 2, 0, 1, 0, 2, 1], strict=True)]
)
def test_values_between_the_elements(mode, order):
    places = np.random.default_rng(1).uniform(-100, 200, (2, 500)).round(1)
    compare("map_coordinates", PHOTO, places, order=order, mode=mode, cval=3, tolerance=16)


def test_transforms():
    compare(
        "affine_transform", VOLUME, np.eye(3) + field((3, 3), 0) / 9, (1, -2, 0.5), (8, 15, 20), order=1, tolerance=16
    )
    compare("affine_transform", CAMERA, [[0.9, 0.2, 3], [-0.1, 1.1, 0], [0, 0, 1]], order=1, tolerance=1)
    compare("shift", CAMERA, (2, -3.5), order=1)
    compare("zoom", PHOTO, (1.7, 0.4), order=1, mode="nearest", tolerance=16)
    compare("rotate", VOLUME, 31, (0, 2), order=1, tolerance=16)
    assert_same(ours.rotate(CAMERA, 90, order=0), np.rot90(CAMERA))


def test_a_device_without_doubles():
    use_device(fp64=0)
    compare("rotate", PHOTO, 31, order=1, tolerance=16)
    compare("gaussian_filter", CAMERA, 0.4, tolerance=2)
    np.testing.assert_allclose(ours.center_of_mass(CAMERA), scipy.center_of_mass(CAMERA), rtol=1e-6)


@pytest.mark.parametrize("name", MASKS)
def test_objects_and_distances(name, schedule):
    mask = MASKS[name]
    for structure in [None, np.ones((3,) * mask.ndim)]:
        labels, count = ours.label(mask, structure)
        want = scipy.label(mask, structure)
        assert_same(labels, want[0])
        assert count == want[1]
        compare("binary_fill_holes", mask, structure)
    for sampling in [None, (2.5, 0.3, 1)[: mask.ndim]]:
        want = scipy.distance_transform_edt(mask, sampling).astype("f4")
        np.testing.assert_allclose(ours.distance_transform_edt(mask, sampling), want, rtol=3e-7, strict=True)


def test_labels_take_as_many_launches_for_any_picture():
    launches = []
    for mask in map(sinter.asarray, [MASKS["spiral"], np.zeros((75, 75), bool)]):
        sinter.reset_stats()
        ours.label(mask)
        launches.append(sinter.stats().launches)
    assert launches[0] == launches[1] <= 10


def test_measurements():
    labels = scipy.label(MASKS["coins"])[0] * 2
    index = np.array([4, 2, 0, 3, 4, labels.max()])
    for name in ["sum_labels", "mean", "minimum", "center_of_mass"]:
        for given in [(labels, index), (labels,)]:
            np.testing.assert_allclose(getattr(ours, name)(COINS, *given), getattr(scipy, name)(COINS, *given), 1e-12)
    assert ours.find_objects(labels) == scipy.find_objects(labels)
    assert ours.find_objects(labels * 0) == []


def test_random_calls(seed, schedule):
    random = np.random.default_rng(seed)
    shape = tuple(random.choice([1, 2, 3, 7, 18, 35], rank := random.integers(1, 4)))
    dtype = np.dtype(random.choice("? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8".split()))
    a = (random.normal(size=shape) * 40).astype("i8" if dtype.kind != "f" else dtype)
    a = a > 0 if dtype.kind == "b" else (abs(a) if dtype.kind == "u" else a).astype(dtype)
    named = {"mode": random.choice(MODES), "cval": 1}
    size = random.integers(1, 2 + 40 // rank**2, rank)
    footprint = random.random(np.minimum(size, shape)) < 0.8
    footprint.flat[0] = True
    compare(random.choice(["minimum_filter", "grey_dilation"]), a, size.tolist(), **named)
    # With just one axis, SciPy ignores a footprint's holes.
    compare("rank_filter", a[None], int(random.integers(footprint.sum())), footprint=footprint[None], **named)
    structure = random.random((3,) * rank) < 0.3
    assert_same(
        ours.label(a > 0, structure | np.flip(structure))[0], scipy.label(a > 0, structure | np.flip(structure))[0]
    )
    if dtype.kind != "b":
        compare(
            "gaussian_filter",
            a,
            random.uniform(0, 2, rank).tolist(),
            tolerance=16 if dtype.kind == "f" else rank,
            **named,
        )
        named["mode"] = random.choice(["constant", "mirror", "wrap", "grid-wrap", "grid-constant"])
        order = int(random.integers(6 - max(rank, 2)))
        compare(
            "shift", a, random.normal(size=rank) * 3, order=order, tolerance=64 if dtype.kind == "f" else 1, **named
        )


def test_arrays_with_no_elements():
    a = np.zeros((0, 5), "f4")
    for result in [ours.gaussian_filter(a, 1), ours.median_filter(a, 9), ours.uniform_filter(a, 20), ours.shift(a, 1),
                   ours.label(a)[0], ours.distance_transform_edt(a), ours.binary_fill_holes(a)]:  # fmt: skip
        assert result.shape == a.shape


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ours.gaussian_filter(PHOTO, (1, 2, 3)), "sigma has 3 numbers"),
        (lambda: ours.gaussian_filter(PHOTO, np.nan), "sigma is nan"),
        (lambda: ours.median_filter(PHOTO, 0), "the size is 0"),
        (lambda: ours.median_filter(PHOTO, 5000), "at most 2\\^22"),
        (lambda: ours.median_filter(PHOTO), "a size or a footprint"),
        (lambda: ours.minimum_filter(PHOTO, footprint=np.zeros((3, 3))), "all false"),
        (lambda: ours.minimum_filter(PHOTO, 3, origin=2), "origin lies outside"),
        (lambda: ours.label(PHOTO, np.triu(np.ones((3, 3)))), "the same both ways"),
        (lambda: ours.label(sinter.zeros((2**16, 2**15), dtype=bool)), "more than the limit"),
        (lambda: ours.zoom(PHOTO, 2, order=5), "the order is 5"),
        (lambda: ours.affine_transform(PHOTO, np.eye(4)), "a matrix of shape \\(4, 4\\)"),
        (lambda: np.asarray(ours.affine_transform(PHOTO, np.ones((3, 3)), order=0)), "the last row"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
