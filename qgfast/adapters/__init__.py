"""qgfast behind the interfaces of scikit-learn and sentence-transformers."""

from typing import TYPE_CHECKING, Any

from qgfast.adapters.cross_encoder import CrossEncoder

if TYPE_CHECKING:
    from qgfast.adapters.classifier import ParaphraseClassifier

__all__ = ["CrossEncoder", "ParaphraseClassifier"]


def __getattr__(name: str) -> Any:
    """Load scikit-learn only for those who ask for the classifier."""
    if name != "ParaphraseClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from qgfast.adapters.classifier import ParaphraseClassifier

    return ParaphraseClassifier
