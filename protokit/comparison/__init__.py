"""The fair protocol that the lessons use (`folds`, `tune`, `gap`, `rank`), and `compare` on top."""

import lazy_loader

# Lazy, so that the command line can define its options without loading scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
