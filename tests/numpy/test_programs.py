import random

import pytest
from bridge import assert_same, mode, reference, sn
from programs import FAMILIES


def check(family, seed):
    expected = family(reference, random.Random(seed))
    results = family(sn, random.Random(seed))
    plan = sn.explain(*results)
    sn.eval(*results)
    for got, want in zip(results, expected, strict=True):
        assert_same(got, want, plan)


@pytest.mark.parametrize("family", FAMILIES)
def test_fused_programs_give_numpys_bits(family, seed, schedule):
    # Mostly as if the arrays were large, so that small ones meet every specialised kernel.
    limits = [{"large": 1}, {"large": 1, "units": 1, "narrow": 0}, {"large": 1, "group": 64, "cache": 0}, {}]
    schedule(**limits[seed % 4])
    check(family, seed)


@pytest.mark.parametrize("family", FAMILIES)
def test_unfused_programs_give_the_same_bits(family, seed):
    if seed % 4 != 0:
        pytest.skip("every fourth seed is enough")
    with mode("unfused"):
        check(family, seed)
