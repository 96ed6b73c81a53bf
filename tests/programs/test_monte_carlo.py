"""The simulations against their known answers."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy import integrate, special
from skimage import data


def estimates(output):
    return {name: (float(mean), float(error)) for name, mean, error in re.findall(r"(.+): (\S+) \+- (\S+)", output)}


def test_pi(run):
    mean, error = estimates(run("monte_carlo_pi", "--points=3e8"))["pi"]
    assert error == pytest.approx(np.sqrt(np.pi * (4 - np.pi) / 3e8), rel=0.02)
    assert abs(mean - np.pi) < 4 * error


def test_the_integral(run):
    mean, error = estimates(run("monte_carlo_integral", "--points=1e6"))["integral"]
    assert abs(mean - (np.sqrt(np.pi) / 2 * special.erf(0.1) / 0.1) ** 100) < 4 * error < 1e-4


def test_options(run, tmp_path):
    found = estimates(output := run("monte_carlo_option", "--paths=1e6", "--steps=16"))
    assert 0 < float(re.search(r"Sobol points have (\S+) of the error", output)[1]) < 0.1
    assert {"Random", "Sobol"} <= set(ElementTree.parse(tmp_path / "errors.svg").getroot().itertext())
    black_scholes = 100 * special.ndtr(0.35) - 100 * np.exp(-0.05) * special.ndtr(0.15)
    steps = np.random.default_rng(1).normal(0.03 / 16, 0.2 / 4, (1_000_000, 16))
    payoffs = np.exp(-0.05) * np.maximum(100 * np.exp(steps.cumsum(1)).mean(1) - 100, 0)
    for name, (mean, error) in found.items():
        want, doubt = (black_scholes, 0) if "European" in name else (payoffs.mean(), payoffs.std() / 1000)
        assert abs(mean - want) < 4 * np.hypot(error, doubt), name
    assert found["European, antithetic"][1] < found["European"][1] / 1.5
    assert found["Asian, control variate"][1] < found["Asian"][1] / 10


def heston(spot, variance, long_variance, reversion=2, volatility=0.2, correlation=-0.7, rate=0.05):
    """Lewis's integral, for a year and a strike of 100."""

    def integrand(real):
        u = real - 0.5j
        b = reversion - correlation * volatility * 1j * u
        d = np.sqrt(b * b + volatility**2 * (u * u + 1j * u))
        g, fall = (b - d) / (b + d), np.exp(-d)
        exponent = reversion * long_variance * (b - d - 2 * np.log((1 - g * fall) / (1 - g)))
        exponent += variance * (b - d) * (1 - fall) / (1 - g * fall)
        return np.exp(exponent / volatility**2 + 1j * real * (np.log(spot / 100) + rate)).real / (real**2 + 0.25)

    return spot - np.sqrt(spot * 100) * np.exp(-rate / 2) / np.pi * integrate.quad(integrand, 0, 200)[0]


def test_hestons_price_and_greeks(run):
    found, market = estimates(run("monte_carlo_heston", "--paths=2e4")), np.array([100, 0.04, 0.04])
    slopes = [(heston(*(market + move)) - heston(*(market - move))) / 2e-4 for move in 1e-4 * np.eye(3)]
    for (mean, error), want in zip(found.values(), [heston(*market), *slopes], strict=True):
        assert abs(mean - want) < 4 * error + 0.01 * want < 0.05 * want  # Euler's steps have a bias


def test_a_picture_is_recovered_from_its_blur(run, tmp_path):
    Image.fromarray(sharp := data.coins()).save(tmp_path / "coins.png")
    run("deblur", "coins.png", "out")
    blurred, recovered = (np.float64(Image.open(tmp_path / f"out/{name}.png")) for name in ("blurred", "recovered"))
    assert np.mean((recovered - sharp) ** 2) < 0.7 * np.mean((blurred - sharp) ** 2)


def test_the_american_put_agrees_with_a_binomial_tree(run):
    mean, error = estimates(run("monte_carlo_american", "--paths=1e5", "--dates=10"))["American put"]
    steps = 2000
    up, growth = np.exp(0.2 / np.sqrt(steps)), np.exp(0.06 / steps)
    chance, values = (growth - 1 / up) / (up - 1 / up), np.zeros(steps + 2)
    for step in range(steps, -1, -1):
        values = (chance * values[1:] + (1 - chance) * values[:-1]) / growth
        if step > 0 and step % (steps // 10) == 0:
            values = np.maximum(values, 40 - 36 * up ** np.arange(-step, step + 1, 2))
    assert abs(mean - values[0]) < 4 * error < 0.05


def test_a_fluid_with_no_viscosity_keeps_its_energy_and_enstrophy(run, tmp_path):
    output = run("vortices", "--side=64", "--viscosity=0", "--time=0.3")
    start, end = (list(map(float, pair)) for pair in re.findall(r"energy (\S+), enstrophy (\S+)", output))
    assert start[1] == pytest.approx(32) and end == pytest.approx(start, rel=2e-3) and end != start
    assert Image.open(tmp_path / "vortices.png").size == (64, 64)

    # The transforms' programs, too, now come from the disk.
    assert run("vortices", "--side=64", "--viscosity=0", "--time=0.3", SINTER_TRACE="trace.json").endswith(output[-40:])
    assert "build from source" not in (tmp_path / "trace.json").read_text()


def test_the_ising_model_has_onsagers_magnetisation(run, tmp_path):
    mean, error = estimates(run("monte_carlo_ising", "--side=96", "--sweeps=2000", "--draw=1"))["magnetisation"]
    assert abs(mean - (1 - np.sinh(1) ** -4) ** 0.125) < 4 * error < 0.004
    assert 2 * np.mean(Image.open(tmp_path / "ising.png")) / 255 - 1 == pytest.approx(mean, abs=0.05)


@pytest.mark.parametrize("name", ["pi", "option", "american", "heston", "integral", "ising"])
def test_their_options(run, name):
    assert "--seed=1" in run(f"monte_carlo_{name}", "--help")
    assert "no option --sed=1" in run(f"monte_carlo_{name}", "--sed=1", fails=True)
    assert "needs a number" in run(f"monte_carlo_{name}", "--seed=one", fails=True)
