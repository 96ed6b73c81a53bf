"""Draws against their definition in the guide. These values must never change."""

import numpy as np
import pytest
from harness import assert_same, sn

SEED = 0x0123456789ABCDEF


def philox(counter, key):
    c0, c1, c2, c3 = (np.asarray(word, "u8") for word in counter)
    for turn in range(10):
        p, q = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        k0, k1 = (key[0] + turn * 0x9E3779B9) % 2**32, (key[1] + turn * 0xBB67AE85) % 2**32
        c0, c1, c2, c3 = (q >> 32) ^ c1 ^ k0, q % 2**32, (p >> 32) ^ c3 ^ k1, p % 2**32
    return np.stack(np.broadcast_arrays(c0, c1, c2, c3), -1).astype("u4").ravel()


def words(draw, count, first_block=0):
    blocks = first_block + np.arange(-(-count // 4), dtype="u8")
    return philox((blocks % 2**32, blocks >> 32, draw, 0), (SEED % 2**32, SEED >> 32))[:count]


def box_muller(uniform):
    radius, angle = np.sqrt(-2 * np.log1p(-uniform[::2])), 2 * np.pi * uniform[1::2]
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], -1).ravel()


@pytest.mark.parametrize(
    ("counter", "key", "output"),
    [
        ([0] * 4, [0] * 2, "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
        ([0xFFFFFFFF] * 4, [0xFFFFFFFF] * 2, "408f276d 41c83b0e a20bc7c6 6d5451fd"),
        (
            [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
            [0xA4093822, 0x299F31D0],
            "d16cfe09 94fdcceb 5001e420 24126ea1",
        ),
    ],
)
def test_the_reference_gives_random123s_published_answers(counter, key, output):
    assert philox(counter, key).tolist() == [int(word, 16) for word in output.split()]


@pytest.mark.parametrize("count", [70, 40002])
def test_draws_follow_their_definition(count, schedule):
    rng = sn.random.default_rng(SEED)
    draws = [rng.bits(count), rng.random(count, "f4"), rng.uniform(size=count)]
    draws += [rng.standard_normal(count, "f4"), rng.normal(size=count)]
    draws += [rng.integers(-5, 12, count), rng.integers(-(2**62), 2**62 + 12345, count)]
    sn.eval(*draws)
    assert_same(draws[0], words(0, count))
    assert_same(draws[1], (words(1, count) >> 8).astype("f4") * 2**-24)
    assert_same(draws[2], (words(2, 2 * count).view("u8") >> 11) * 2.0**-53)
    np.testing.assert_allclose(
        np.asarray(draws[3]), box_muller((words(3, count) >> 8) * 2.0**-24), rtol=1e-6, atol=1e-7
    )
    np.testing.assert_allclose(
        np.asarray(draws[4]), box_muller((words(4, 2 * count).view("u8") >> 11) * 2.0**-53), atol=1e-14
    )
    assert np.asarray(draws[5]).tolist() == [-5 + (17 * word >> 64) for word in words(5, 2 * count).view("u8").tolist()]
    fractions = [int.from_bytes(block.tobytes(), "little") for block in words(6, 4 * count).reshape(-1, 4)]
    assert np.asarray(draws[6]).tolist() == [-(2**62) + ((2**63 + 12345) * fraction >> 128) for fraction in fractions]


@pytest.mark.parametrize(("block", "extreme"), [(12717215, 0), (4217597, 2**24 - 1)])
def test_normals_of_the_least_and_the_greatest_uniform(block, extreme):
    uniform = words(0, 4, block) >> 8
    assert extreme in uniform[::2]
    rng = sn.random.default_rng(SEED)
    got = np.asarray(rng.standard_normal([2**26], "f4")[4 * block : 4 * block + 4])
    np.testing.assert_allclose(got, box_muller(uniform * 2.0**-24), rtol=1e-6)


def test_draws_are_the_same_through_views_and_reductions(schedule):
    want = words(0, 301 * 303).reshape(301, 303)
    for read in [
        lambda xp, a: a[1:, 5:],
        lambda xp, a: xp.transpose(a),
        lambda xp, a: xp.sum(a),
        lambda xp, a: xp.max(a, axis=1),
    ]:
        rng = sn.random.default_rng(SEED)
        assert_same(read(sn, rng.bits(want.shape)), read(np, want))
    rng = sn.random.default_rng(SEED)
    assert_same(rng.bits([2**40])[2**39 : 2**39 + 64], words(0, 64, 2**37))


def test_extreme_words_give_usable_numbers():
    # Among 2^27 words, the top 24 bits take both of their extreme values.
    rng = sn.random.default_rng(SEED)
    uniform, normal = rng.random([2**27], "f4"), rng.standard_normal([2**27], "f4")
    results = [sn.min(uniform), sn.max(uniform), sn.max(sn.abs(normal))]
    sn.eval(*results)
    assert [np.asarray(result) for result in results[:2]] == [0, 1 - 2**-24]
    assert 5 < np.asarray(results[2]) <= np.float32(np.sqrt(-2 * np.log(2.0**-24))) * (1 + 1e-6)
