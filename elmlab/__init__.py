"""Extreme learning machines for imbalanced data: the library behind the elmlab workbook."""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so that a command starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
