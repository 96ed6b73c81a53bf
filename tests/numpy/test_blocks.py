"""A block of a lazy array, recorded again for its rows alone, as `World::shard` does."""

import random

import numpy as np
import pytest
from harness import assert_same, reference, sn
from programs import anything, indexing, rows, stencils
from sinter import _core


def block(a, first, end):
    return _core._narrow(a, first, end)


def words(shape):
    return sn.random.default_rng(3).bits(shape)


@pytest.mark.parametrize("family", [anything, indexing, rows, stencils])
def test_a_block_has_the_wholes_bits(family, seed):
    rng = random.Random(seed)
    for got, want in zip(family(sn, random.Random(seed)), family(reference, random.Random(seed)), strict=True):
        if got.ndim > 0:
            first = rng.randrange(got.shape[0])
            end = rng.randrange(first, got.shape[0]) + 1
            assert_same(block(got, first, end), want[first:end])


def test_no_step_is_made_whole_even_unfused():
    far = 2**40
    paths = sn.cumsum(words((far, 4)) % 8, 1) + sn.reshape(sn.arange(0, 4 * far, 1, "u8"), (far, 4))
    paths = sn.pad(sn.assigned(paths, slice(2, 4), 0), [(1, 1), (0, 0)], "reflect")
    with sn.unfused():
        got = np.asarray(block(sn.sum(sn.sort(paths, 1), axis=1), 0, 7))
    want = np.cumsum(np.asarray(words((6, 4))) % 8, 1) + np.arange(24, dtype="u8").reshape(6, 4)
    want[2:4] = 0
    assert_same(got, np.pad(want, [(1, 0), (0, 0)], "reflect").sum(1))


@pytest.mark.parametrize("first", [1, 38])
def test_reductions_of_a_block_that_starts_within_a_run_of_draws(schedule, first):
    schedule(large=1)
    want = np.asarray(words((1500,)))[first:]
    own = block(words((1500,)), first, 1500)
    results = sn.sum(own), sn.argmin(own), sn.var(own.astype("f8"))
    sn.eval(*results)
    assert [np.asarray(result) for result in results] == [want.sum(), want.argmin(), pytest.approx(want.var())]
