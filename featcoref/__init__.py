"""Coreference resolution from syntactic feature templates.

The public API is listed in ``__init__.pyi``. Everything in the subpackages may change.
"""

import lazy_loader

# Each name is imported on first use, so that `featcoref --help` does not wait for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
