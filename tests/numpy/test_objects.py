"""What `image` finds and measures, against scikit-image."""

import numpy as np
import pytest
import sinter
from harness import assert_same
from pictures import CAMERA, COINS, MASKS, field
from scipy import ndimage
from skimage import data, exposure, feature, filters, measure, morphology, segmentation, transform

ours = sinter.image


@pytest.mark.parametrize("name", ["coins", "noise", "volume", "empty", "full", "pixel"])
def test_regions(name):
    labels = ndimage.label(MASKS[name])[0] * 2
    intensity = field(labels.shape, 0) ** 2 if labels.size > 1 else np.ones((1, 1), "f4")
    got, want = ours.regionprops(labels, intensity), measure.regionprops(labels, intensity.astype("f8"))
    names = got._fields if name == "coins" else got._fields[:4]
    for member in names:
        values = np.asarray(getattr(got, member))
        wanted = np.reshape([region[member] for region in want], values.shape)
        # An orientation has a period of a half turn, and none is better than another for a round object.
        if member == "orientation":
            values, wanted = (np.exp(2j * each) * np.asarray(got.eccentricity) for each in (values, wanted))
        np.testing.assert_allclose(values, wanted, rtol=1e-6, atol=1e-6, err_msg=member)
    assert len(got.label) == len(want)


@pytest.mark.parametrize("name", MASKS)
def test_choosing_objects(name, schedule):
    mask = MASKS[name]
    assert_same(ours.clear_border(mask), segmentation.clear_border(mask))
    assert_same(ours.remove_small_objects(mask, 9), morphology.remove_small_objects(mask, max_size=8))


def test_choosing_labels():
    labels = (COINS // 60).astype("i4")
    assert_same(ours.clear_border(labels, 3), segmentation.clear_border(labels, 3))
    assert_same(ours.remove_small_objects(labels, 4000), morphology.remove_small_objects(labels, max_size=3999))
    with pytest.raises(ValueError, match="negative"):
        np.asarray(ours.remove_small_objects(labels - 1))


@pytest.mark.parametrize("name", ["coins", "full", "spiral", "empty", "volume"])
def test_a_watershed_of_distinct_heights(name, schedule):
    mask = MASKS[name]
    heights = field(mask.shape).ravel().argsort().argsort().reshape(mask.shape).astype("f4") - 99
    markers = np.zeros(mask.shape, "i4")
    markers.flat[np.random.default_rng(1).integers(0, mask.size, 9)] = np.arange(1, 10)
    for connectivity in [1, mask.ndim]:
        want = segmentation.watershed(heights, markers, connectivity, mask=mask)
        assert_same(ours.watershed(heights, markers, mask, connectivity), want)


def test_a_watershed_divides_a_plateau_in_the_middle():
    markers = np.zeros((3, 21), "i4")
    markers[1, [0, -1]] = 7, 3
    assert_same(ours.watershed(np.zeros((3, 21), "u1"), markers), np.tile(np.int32([7] * 11 + [3] * 10), (3, 1)))
    markers = np.int32(COINS < 40) + 2 * (COINS > 160)
    slopes = filters.sobel(COINS)
    assert np.mean(np.asarray(ours.watershed(slopes, markers)) == segmentation.watershed(slopes, markers)) > 0.999


@pytest.mark.parametrize(
    "a", [CAMERA // 8, np.uint8(MASKS["spiral"]), np.uint8(MASKS["full"]), np.uint8(MASKS["volume"])]
)
def test_peaks(a, schedule):
    assert_same(ours.peak_local_max(a, 3), feature.peak_local_max(a, 3))
    named = {"threshold_rel": 0.5, "exclude_border": False, "num_peaks": 20}
    assert_same(ours.peak_local_max(a, **named), feature.peak_local_max(a, **named))


def test_edges():
    for picture, given in [(COINS, (1.5,)), (CAMERA, (1.5, 10, 80)), (np.full((9, 9), 7, "u1"), (1.5,))]:
        assert np.mean(np.asarray(ours.canny(picture, *given)) != feature.canny(picture, *given)) < 3e-4


def test_equalizing_by_tiles(schedule):
    for picture, given in [(COINS, ()), (CAMERA, ((9, 20), 0.05, 100))]:
        np.testing.assert_allclose(
            ours.equalize_adapthist(picture, *given), exposure.equalize_adapthist(picture, *given), atol=1e-6
        )


def test_equalizing_keeps_colours():
    picture = data.astronaut()[60:121, 150:217]
    np.testing.assert_allclose(ours.equalize_adapthist(picture), exposure.equalize_adapthist(picture), atol=1e-5)


def test_matching_a_pattern():
    picture = CAMERA.copy()
    picture[:20, :20] = 200
    for pads in [False, True]:
        want = feature.match_template(picture, CAMERA[30:38, 40:51], pads)
        np.testing.assert_allclose(ours.match_template(picture, CAMERA[30:38, 40:51], pads), want, atol=1e-5)


def test_shrinking_without_aliasing():
    want = transform.resize(COINS / 255, (40, 200), anti_aliasing=True)
    np.testing.assert_allclose(ours.resize(np.float32(COINS / 255), (40, 200), anti_aliasing=True), want, atol=1e-6)


@pytest.mark.parametrize("dtype", ["i2", "i8"])
def test_other_integers_are_pictures(dtype):
    picture = (COINS.astype("i8") * 50 - 6000).astype(dtype)
    assert ours.otsu_threshold(picture) == filters.threshold_otsu(picture)
    np.testing.assert_allclose(ours.gaussian(picture, 0.5), ndimage.gaussian_filter(picture * 1.0, 0.5), atol=0.501)


def test_colours_for_fields_and_labels():
    colours = np.asarray(ours.colorize(np.float32([-3, 5, 1.01, np.nan, np.inf])))
    np.testing.assert_allclose(
        colours, [[68, 1, 84], [253, 231, 37], [33, 145, 140], [0, 0, 0], [253, 231, 37]], atol=1
    )
    colours = np.asarray(ours.label_colours(np.arange(100000)))
    assert len(np.unique(colours, axis=0)) == len(colours)
    assert colours[0].max() == 0
    assert colours[1:].min() == 64
