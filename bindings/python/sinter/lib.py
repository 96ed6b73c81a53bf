"""Where NumPy keeps `sliding_window_view`."""

from types import SimpleNamespace

from sinter._table import row

stride_tricks = SimpleNamespace(sliding_window_view=row("sliding_window_view"))
