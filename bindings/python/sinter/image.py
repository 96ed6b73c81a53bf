"""Pictures: (height, width), or with channels last, of uint8, uint16 or floats. The build writes the stubs."""

from sinter._table import fill

fill(__name__, "image")
