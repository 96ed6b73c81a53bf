"""Linear algebra. A matrix is the last two axes, and the others are a batch. The build writes the stubs."""

from sinter._errors import LinAlgError as LinAlgError
from sinter._table import fill

fill(__name__, "linalg")
