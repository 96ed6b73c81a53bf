"""Pictures: (height, width), or with channels last. The build writes the stubs."""

from sinter._table import fill

fill(__name__, "image")
