"""Tell whether a rewrite kept its meaning, and show why."""

from qgfast.batches.ranking import Ranked
from qgfast.documents.diff import Diff
from qgfast.errors import Error
from qgfast.explanations.explanation import Explanation
from qgfast.model.evaluation import evaluate
from qgfast.model.loading import load
from qgfast.model.model import Model
from qgfast.phrases.explanation import PhraseExplanation
from qgfast.phrases.model import PhraseModel
from qgfast.phrases.similarity.snippets import SnippetSource
from qgfast.search.index import Index
from qgfast.storage import LIBRARY_VERSION as __version__
from qgfast.tables.pairs import read_pairs
from qgfast.training.plans import train
from qgfast.trees.trees import Trees

__all__ = [
    "Diff",
    "Error",
    "Explanation",
    "Index",
    "Model",
    "PhraseExplanation",
    "PhraseModel",
    "Ranked",
    "SnippetSource",
    "Trees",
    "__version__",
    "evaluate",
    "load",
    "read_pairs",
    "train",
]
