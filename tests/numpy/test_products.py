"""Tiled products and einsum. The elements are small multiples of a quarter, so that any order of a sum is exact."""

import contextlib

import numpy as np
import pytest
from harness import assert_same, reference, sn
from sinter import Error
from values import sample


def is_tiled(*arrays):
    return "a product, in" in sn.explain(*arrays)


@pytest.mark.parametrize(
    ("left", "right", "dtype"),
    [
        ((70, 65), (65, 131), "f4"),
        ((2, 1, 40, 33), (3, 33, 18), "f8"),
        ((3, 200, 20), (20, 12), "i4"),
        ((24, 2300), (2300, 28), "f4"),
        ((64, 32), (32, 64), "f2"),
        ((48, 50), (50, 60), "c8"),
    ],
)
def test_tiles_with_ragged_edges(left, right, dtype, schedule):
    a, b = sample(left, dtype), sample(right, dtype, 1)
    sn.eval(sn.array(np.full(np.matmul(a, b).shape, np.nan, "f8")))  # so that the pool's next buffer holds NaN
    product = sn.matmul(sn.array(a), sn.array(b))
    assert is_tiled(product)
    assert_same(product + 0, a @ b + 0)


def test_infinities_reach_only_their_own_rows_and_columns(schedule):
    a, b = sample((70, 65), "f4"), sample((65, 131), "f4", 1)
    a[-1, -1], a[3, 0], b[-1, -1] = np.inf, np.nan, -np.inf
    assert_same(sn.matmul(sn.array(a), sn.array(b)) + 0, (a[:, :, None] * b).sum(1) + 0)


def test_a_layer_is_one_kernel(schedule):
    def layer(xp, x, w, bias):
        return xp.maximum(xp.matmul(x.astype("f4") * 2, xp.transpose(w)) + bias, 1) - x

    inputs = sample((300, 64), "i1"), sample((64, 64), "f4"), sample(64, "f4", 1)
    result = layer(sn, *map(sn.array, inputs))
    assert is_tiled(result) and sn.explain(result).count("kernel ") == 1
    assert_same(result, layer(np, *inputs))


def random_products(xp, seed):
    """Factors that come through views and element-wise work, and results that go on to more of it."""
    random = np.random.default_rng(seed)
    dtype = random.choice(["f4", "f4", "f8", "i4", "i8"])
    rows, depth, columns = random.permutation(random.choice([(33, 64, 70), (8, 300, 72), (132, 20, 52), (64, 64, 64)]))
    batch = [(), (), (2,)][random.integers(3)]

    def matrix(height, width, batch=batch):
        def array(*shape):
            return xp.array(sample((*batch, *map(int, shape)), dtype, random.integers(99)))

        makers = [
            lambda: array(height, width),
            lambda: xp.matrix_transpose(array(width, height)),
            lambda: array(height + 3, 2 * width)[..., 3:, ::-2],
            lambda: xp.maximum(array(height, width) - array(1, width), array(height, 1)),
            lambda: xp.concat([array(height, 5), array(height, width - 5)], -1),
            lambda: xp.take(array(7, width), xp.array(random.integers(0, 7, height)), -2),
            lambda: xp.roll(array(height, width), 3, -1),
            lambda: xp.sum(array(height, width, 3), -1).astype(dtype),
            lambda: (x := array(height, width)) - xp.max(x, -1, keepdims=True),
        ]
        return makers[random.integers(len(makers))]()

    a = matrix(rows, depth)
    c = xp.matmul(a, matrix(depth, columns, batch if random.integers(2) else ()))
    endings = [
        lambda: [c, xp.abs(c)],
        lambda: [xp.matrix_transpose(c) + 1],
        lambda: [c - matrix(rows, columns)],
        lambda: [c + xp.matmul(matrix(rows, depth), matrix(depth, columns))],
        lambda: [xp.max(c, -1), xp.sum(c, -2)],
        lambda: [c - xp.max(c, -1, keepdims=True)],
        lambda: [xp.matmul(xp.matrix_transpose(a), xp.sign(c))],
        lambda: [xp.incremented(matrix(rows + 2, columns + 1), (..., slice(1, -1), slice(1, None)), c)],
        lambda: [c[..., 1:, :] - c[..., :-1, :], c[..., 0]],
        lambda: [xp.cumsum(c, -1), xp.reshape(c, (-1,)) * 2],
    ]
    return [result + 0 for _ in range(2) for result in endings[random.integers(len(endings))]()]


def test_random_products(seed, schedule):
    results = random_products(sn, seed)
    with sn.unfused() if seed % 4 == 1 else contextlib.nullcontext():
        sn.eval(*results)
    for got, want in zip(results, random_products(reference, seed), strict=True):
        assert_same(got, want)


@pytest.mark.parametrize(
    ("subscripts", "shapes", "dtype"),
    [
        ("bij,bjk->bik", [(2, 3, 4), (2, 4, 5)], "f4"),
        ("ij, jk, kl", [(2, 3), (3, 4), (4, 2)], "c8"),
        ("iij->ji", [(3, 3, 2)], "u1"),
        ("ii", [(4, 4)], "i1"),
        ("...a,...Ab->b...", [(2, 1, 3), (4, 5, 2)], "f8"),
        ("ij,ij,j->", [(2, 3), (1, 3), (3,)], "?"),
        ("Ba,,c", [(2, 3), (), (2,)], "f2"),
        ("ij,jk->ik", [(2, 0), (0, 3)], "i8"),
        ("abcd,cbe->eda", [(6, 8, 9, 10), (9, 8, 40)], "f4"),
        (",".join("ab"[i % 2] + "bc"[i % 3 > 0] for i in range(12)), [(2, 2)] * 12, "i8"),
    ],
)
def test_einsum(subscripts, shapes, dtype):
    operands = [sample(shape, dtype, seed) for seed, shape in enumerate(shapes)]
    got, want = sn.einsum(subscripts, *map(sn.array, operands)), np.einsum(subscripts, *operands)
    np.testing.assert_array_equal(np.asarray(got), want, strict=True)


def test_einsum_finds_the_cheap_order():
    # In the written order, the first product would take 40 GB.
    u, v = sample((100000, 2), "i4"), sample((100000,), "i4", 1)
    assert_same(sn.einsum("ir,jr,j->i", sn.array(u), sn.array(u), sn.array(v)), u @ (v @ u))


@pytest.mark.parametrize(
    ("subscripts", "cause"),
    [
        ("ij", "subscripts for 1 operands, but 2 are given"),
        ("ij,j", "operand 1 has 2 axes, but 1 subscripts"),
        ("ij,jk", "axis 0 of operand 1 has 2 elements, but another with its subscript has 3"),
        ("ii,jk", "axis 1 of operand 0 has 3 elements"),
        ("ij,ij->k", "k is in no operand"),
        ("ij,ij->ii", "i stands twice"),
        ("i1,ij", "neither a letter"),
        ("i..,ij", "neither a letter"),
        ("...,ij->i", "needs an ellipsis"),
        ("ij,ij->i->j", "neither a letter"),
    ],
)
def test_bad_subscripts_name_their_cause(subscripts, cause):
    with pytest.raises(Error, match=cause):
        sn.einsum(subscripts, *[sn.array(np.ones((2, 3)))] * 2)
