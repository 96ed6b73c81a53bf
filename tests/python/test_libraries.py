"""Libraries that are written against the Array API run on sinter's arrays."""

import numpy as np
import pytest
import sinter as sn
import sklearn
from scipy import special, stats
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge

RANDOM = np.random.default_rng(0)
LABELS = np.arange(60) % 3
X = RANDOM.normal(size=(60, 5)) * [5, 4, 3, 2, 1] + LABELS[:, None]
Y = X @ [1, -2, 0, 3, 1] + RANDOM.normal(size=60)


def check(work, *inputs):
    with sklearn.config_context(array_api_dispatch=True):
        results = work(*map(sn.asarray, inputs))
    for got, want in zip(results, work(*inputs), strict=True):
        assert isinstance(got, sn.Array)
        np.testing.assert_allclose(np.asarray(got), want, rtol=1e-7, atol=1e-9)


def test_scipy():
    check(lambda x: [special.softmax(x, axis=1), special.logsumexp(x), stats.zscore(x), stats.zscore(x, 1, 1)], X)


@pytest.mark.parametrize("solver", ["full", "covariance_eigh"])
def test_pca(solver):
    check(lambda x: [(model := PCA(3, svd_solver=solver)).fit_transform(x), model.explained_variance_], X)


def test_ridge():
    check(lambda x, y: [(model := Ridge(solver="svd").fit(x, y)).coef_, model.predict(x)], X, Y)


def test_linear_discriminant_analysis():
    check(
        lambda x, y: [(model := LinearDiscriminantAnalysis().fit(x, y)).predict(x), model.predict_proba(x)], X, LABELS
    )
