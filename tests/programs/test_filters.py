"""The steps of the picture example against SciPy and scikit-image."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage as nd
from skimage import color, data, exposure, filters, transform

MODES = {"constant": "constant", "edge": "nearest", "reflect": "mirror", "symmetric": "reflect", "wrap": "wrap"}


def gradient(slope):
    return lambda p, m: np.hypot(slope(p, 0, mode=m), slope(p, 1, mode=m))


def bilateral(p, mode):
    y, x = np.mgrid[-3:4, -3:4].reshape(2, -1)

    def weighted(window):
        return np.average(window, weights=np.exp(-(x * x + y * y) / 2 - (window - window[24]) ** 2 / 0.02))

    return nd.generic_filter(p, weighted, 7, mode=mode)


def rotated(order):
    grid = {"constant": "grid-constant", "wrap": "grid-wrap"}
    return lambda p, m: nd.rotate(p, 31, reshape=False, order=order, mode=grid.get(m, m))


# Of one channel, and a mode.
FILTERS = {
    "box=4": lambda p, m: nd.uniform_filter(p, 4, mode=m),
    "gaussian=1": lambda p, m: nd.gaussian_filter(p, 1, mode=m),
    "gaussian=7": lambda p, m: nd.gaussian_filter(p, 7, mode=m),
    "dog=0.5": lambda p, m: nd.gaussian_filter(p, 0.5, mode=m) - nd.gaussian_filter(p, 0.8, mode=m) + 0.5,
    "unsharp=0.5": lambda p, m: 2 * p - nd.gaussian_filter(p, 0.5, mode=m),
    "median=3": lambda p, m: nd.median_filter(p, 3, mode=m),
    "median=6": lambda p, m: nd.median_filter(p, 6, mode=m),
    "bilateral=1": bilateral,
    "emboss": lambda p, m: nd.convolve(p, [[-2, -1, 0], [-1, 1, 1], [0, 1, 2]], mode=m),
    "motion=4": lambda p, m: nd.convolve1d(p, np.ones(4) / 4, 1, mode=m),
    "sobel": gradient(nd.sobel),
    "prewitt": gradient(nd.prewitt),
    "slope=0": lambda p, m: nd.sobel(p, 0, mode=m) + 0.5,
    "laplacian": lambda p, m: nd.laplace(p, mode=m) + 0.5,
    "erode=17": lambda p, m: nd.grey_erosion(p, 17, mode=m),
    "dilate=4": lambda p, m: nd.grey_dilation(p, 4, mode=m),
    "open=2": lambda p, m: nd.grey_opening(p, 2, mode=m),
    "close=3": lambda p, m: nd.grey_closing(p, 3, mode=m),
    "boundary=3": lambda p, m: p - nd.grey_erosion(p, 3, mode=m),
    "rotate=31": rotated(1),
    "--nearest rotate=31": rotated(0),
}
# Of a colour picture.
OTHERS = {
    "gray": color.rgb2gray,
    "hsv": color.rgb2hsv,
    "rgb": color.hsv2rgb,
    "gamma=2.2 contrast=1.5 brightness=0.1": lambda p: (exposure.adjust_gamma(p, 2.2) - 0.5) * 1.5 + 0.6,
    "mirror=0.25": lambda p: 0.75 * p + 0.25 * p[:, ::-1],
    "resize=1.5": lambda p: transform.resize(p, np.ceil(np.multiply(p.shape[:2], 1.5)), 1, "edge"),
}
# Of a gray picture of bytes.
TONES = {
    "equalize": lambda p: np.round(exposure.equalize_hist(p) * 255),
    "otsu": lambda p: 255 * (p > filters.threshold_otsu(p)),
    "iterative": lambda p: 255 * (p > filters.threshold_isodata(p)),
    "adaptive=5": lambda p: 255 * (p > filters.threshold_local(p * 1.0, 5, "mean", 255 / 64)),
}
PHOTO = data.astronaut()[60:201, 150:317]


def by_channel(reference, picture, mode):
    planes = np.moveaxis(np.atleast_3d(picture), 2, 0).astype("f8")
    return np.stack([reference(plane, mode) for plane in planes], -1).reshape(picture.shape)


@pytest.fixture
def on_floats(run, tmp_path):
    def apply(picture, steps):
        np.save(tmp_path / "in.npy", picture.astype("f4"))
        run("picture", "--depth=float", "in.npy", *steps.split(), "out.npy")
        return np.load(tmp_path / "out.npy")

    return apply


@pytest.fixture
def on_bytes(run, tmp_path):
    def apply(picture, steps):
        Image.fromarray(picture).save(tmp_path / "in.png")
        run("picture", "in.png", *steps.split(), "out.png")
        return np.asarray(Image.open(tmp_path / "out.png"))

    return apply


@pytest.mark.parametrize("step", FILTERS)
def test_filters_on_a_photograph(step, on_bytes):
    # The reference for the bilateral filter knows no colour.
    photo = PHOTO[..., 1] if "bilateral" in step else PHOTO
    border = list(MODES)[list(FILTERS).index(step) % len(MODES)]
    want = np.clip(255 * by_channel(FILTERS[step], photo / 255, MODES[border]), 0, 255)
    wrong = abs(on_bytes(photo, f"--border={border} {step}") - want) > 0.51
    assert wrong.mean() <= (1e-3 if "nearest" in step else 0)  # a coordinate may fall on a tie


@pytest.mark.parametrize("step", FILTERS)
def test_filters_on_tiny_pictures(step, run, tmp_path, request):
    random = np.random.default_rng(1)
    pictures = {f"{i}.npy": random.random(shape, "f4") for i, shape in enumerate([(1, 1), (1, 9), (3, 4)])}
    for name, picture in pictures.items():
        np.save(tmp_path / name, picture)
    turn = (list(FILTERS).index(step) + 2) % len(MODES)
    for border in list(MODES)[slice(None) if request.config.getoption("--every-border") else slice(turn, turn + 1)]:
        run("picture", "--depth=float", f"--border={border}", *pictures, *step.split(), "out")
        for name, picture in pictures.items():
            want = by_channel(FILTERS[step], picture, MODES[border])
            np.testing.assert_allclose(np.load(tmp_path / "out" / name), want, atol=1e-5, err_msg=f"{border} {name}")


@pytest.mark.parametrize("step", OTHERS)
def test_colours_and_sizes(step, on_floats):
    np.testing.assert_allclose(on_floats(PHOTO / 255, step), OTHERS[step](PHOTO / 255), atol=3e-5)


@pytest.mark.parametrize("step", TONES)
def test_tones(step, on_bytes):
    np.testing.assert_array_equal(on_bytes(data.camera(), step), TONES[step](data.camera()))


def test_tones_of_floats(on_floats):
    photo = color.rgb2gray(PHOTO).astype("f4")
    np.testing.assert_array_equal(on_floats(photo, "otsu"), photo > filters.threshold_otsu(photo))
    np.testing.assert_allclose(on_floats(photo, "equalize"), exposure.equalize_hist(photo), atol=1e-3)


def test_noise_and_distortions(on_floats):
    gray = np.full((300, 400), 0.5)
    assert on_floats(gray, "noise=0.1").std() == pytest.approx(0.1, rel=0.02)
    salted = on_floats(gray, "salt=0.2")
    np.testing.assert_allclose([np.mean(salted == tone) for tone in (0, 0.5, 1)], [0.1, 0.8, 0.1], atol=0.005)
    places = np.moveaxis(np.indices((300, 400, 3))[:2, ..., 0], 0, -1)
    for step, reach, unmoved in [("spread=2", 2, 1 / 25), ("pick=0.45", 1, 0.55 + 0.45 / 9)]:
        moves = (on_floats(places, step) - places)[2:-2, 2:-2].reshape(-1, 2)
        assert len(np.unique(moves, axis=0)) == (2 * reach + 1) ** 2
        assert abs(moves).max() == reach
        assert np.mean(~moves.any(1)) == pytest.approx(unmoved, abs=0.006)


def test_the_example_goes_on_past_a_bad_file_and_replaces_no_input(run, tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "good.png")
    (tmp_path / "bad.png").write_text("not a picture")
    assert "bad.png" in run("picture", "bad.png", "good.png", "gray", "out", fails=True)
    assert Image.open(tmp_path / "out/good.png").mode == "L"
    assert "would replace it" in run("picture", "good.png", "gray", ".", fails=True)
    assert "sigma is -1" in run("picture", "good.png", "gaussian=-1", "a.png", fails=True)
    assert "blurr is not a step" in run("picture", "good.png", "gray", "blurr", "a.png", fails=True)
    assert "gaussian=2" in run("picture", "--help")
