"""The examples that measure objects, against the same steps in SciPy and scikit-image."""

import numpy as np
import tifffile
from PIL import Image
from scipy import ndimage as nd
from skimage import data, filters, measure, morphology, segmentation


def test_counting_coins(run, tmp_path):
    Image.fromarray(coins := data.coins()).save(tmp_path / "coins.png")
    assert run("count_objects", "coins.png", "out/").startswith("24 objects")

    evened = morphology.white_tophat(coins, np.ones((101, 101)))
    solid = nd.binary_fill_holes(nd.binary_closing(evened > filters.threshold_otsu(evened), np.ones((3, 3))))
    labels = nd.label(morphology.remove_small_objects(segmentation.clear_border(solid), max_size=99))[0]
    want = [[region.label, region.area, *region.centroid] for region in measure.regionprops(labels)]
    np.testing.assert_allclose(np.loadtxt(tmp_path / "out/objects.csv", delimiter=","), want, rtol=1e-12)
    overlay = np.asarray(Image.open(tmp_path / "out/overlay.png"))
    np.testing.assert_array_equal((overlay != coins[..., None]).any(2), labels > 0)


def test_measuring_a_folder_of_stacks(run, tmp_path):
    centres = np.array([[9, 12, 12], [10, 30, 20], [10, 30, 33]])  # the last two touch
    distances = np.linalg.norm(np.moveaxis(np.indices((21, 44, 50)), 0, -1)[..., None, :] - centres, axis=-1)
    noise = np.random.default_rng(1).poisson(100, distances.shape[:3])
    (tmp_path / "in").mkdir()
    tifffile.imwrite(tmp_path / "in/b.tif", np.uint16(noise + 900 * (distances.min(-1) < 7.5)))
    (tmp_path / "in/a.tif").write_bytes((tmp_path / "in/b.tif").read_bytes()[:999])

    assert "a.tif" in run("measure_cells", "in", "out", fails=True)
    assert "[1/1] b.tif: 3 cells" in run("measure_cells", "in/b.tif", "again")
    cells = np.loadtxt(tmp_path / "out/b.tif.csv", delimiter=",")
    np.testing.assert_allclose(cells[:, 2:5], centres, atol=0.3)
    np.testing.assert_allclose(cells[:, 1], 4 / 3 * np.pi * 7.5**3, rtol=0.1)
    np.testing.assert_array_equal(
        np.bincount(tifffile.imread(tmp_path / "out/b.tif.labels.tif").ravel())[1:], cells[:, 1]
    )
