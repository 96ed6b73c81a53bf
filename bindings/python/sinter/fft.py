"""Discrete Fourier transforms, of any length. The build writes the stubs."""

from sinter._table import fill

fill(__name__, "fft")
