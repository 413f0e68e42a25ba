"""Self-checking tasks. The statements are in the notebooks of ``exercises/practice``."""

import lazy_loader

# Lazy, so that the checker can be used without loading matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
