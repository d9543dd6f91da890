"""Tell whether a rewrite kept its meaning, and show why."""

from qgfast.errors import Error
from qgfast.storage import LIBRARY_VERSION as __version__
from qgfast.trees.trees import Trees

__all__ = ["Error", "Trees", "__version__"]
