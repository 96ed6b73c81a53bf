import random

import numpy as np
import pytest
from harness import assert_same, reference, sn, use_device
from mixed import Program, Step
from programs import FAMILIES, columns, limits_for, stencils
from sinter import Error
from soak import UNSTABLE, fault_in


def check(family, seed):
    expected = family(reference, random.Random(seed))
    results = family(sn, random.Random(seed))
    plan = sn.explain(*results)
    sn.eval(*results)
    for got, want in zip(results, expected, strict=True):
        assert_same(got, want, plan)


@pytest.mark.parametrize("family", FAMILIES)
def test_fused_programs_give_numpys_bits(family, seed, schedule):
    schedule(**limits_for(seed))
    check(family, seed)


# NVIDIA's assembler has given wrong values for the first, and Intel's vectoriser has crashed on the others.
@pytest.mark.parametrize(("family", "number"), [(stencils, 267), (stencils, 473), (columns, 422)])
def test_programs_that_have_tripped_a_driver(family, number, schedule):
    schedule(**limits_for(number))
    check(family, number)


def test_mixed_programs_agree_with_numpy(seed):
    faults = [fault_in(Program.of(number), number) for number in range(12 * seed, 12 * seed + 12)]
    assert set(faults) <= {None, UNSTABLE}
    assert faults.count(UNSTABLE) < 4


def test_a_filtered_inverse_that_has_tripped_nvidias_assembler():
    assert fault_in(Program((1, 1), (Step("algebra", 265579), Step("filtering", 906192))), 1100323) is None


def test_a_small_local_memory_serves_each_of_many_kernels_built_together():
    use_device(gpu=0, group=1)
    kinds = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4"]
    rows = [np.random.default_rng(1).integers(0, 100, (3, 50)).astype(kind) for kind in kinds]
    results = [(sn.sort(each), sn.argsort(each)) for each in map(sn.asarray, rows)]
    sn.eval(*(each for pair in results for each in pair))
    for row, (values, places) in zip(rows, results, strict=True):
        assert_same(values, np.sort(row))
        assert_same(places, np.argsort(row, kind="stable"))


@pytest.mark.parametrize("family", FAMILIES)
def test_small_devices_give_the_same_bits(family, seed):
    limits = [{"group": 12, "arguments": 256}, {"local": 1024}, {"fp64": 0, "group": 1}, {"local": 8192, "fp64": 0}]
    use_device(gpu=1, large=1, **limits[(seed + FAMILIES.index(family)) % 4])
    try:
        check(family, seed + 1_000_000)
    except Error as error:
        if "no double precision" not in str(error):
            raise
        pytest.skip("the program has doubles")


@pytest.mark.parametrize("family", FAMILIES)
def test_unfused_programs_give_the_same_bits(family, seed):
    if seed % 4 != 0:
        pytest.skip("every fourth seed is enough")
    with sn.unfused():
        check(family, seed)


@pytest.mark.parametrize("terms", [3, 11, 17, 31])
def test_a_short_sum_that_is_computed_twice_equals_itself(terms, schedule):
    schedule(large=1)
    source = np.random.default_rng(terms)
    a, b = (sn.array(source.random(shape, "f4")) for shape in [(2, terms, 1), (terms, 33)])

    def is_largest(sums):
        return sums == sums.max(0)

    assert np.asarray(is_largest((a * b).sum(1))).any(0).all()
