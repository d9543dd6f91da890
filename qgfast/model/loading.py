"""Open stored models."""

import os
from dataclasses import replace
from functools import cache
from typing import Any

from qgfast import storage
from qgfast.annotate.annotators import resolve_annotator
from qgfast.errors import InputError, InputTypeError
from qgfast.model.model import Model
from qgfast.model.parts import Parts
from qgfast.phrases.model import PhraseModel
from qgfast.storage import StrPath


def load(path: StrPath | None = None, *, annotator: StrPath | None = None) -> Any:
    """Open the shipped English model, or any saved `Model` or `PhraseModel`.

    `annotator` replaces a model's own: "builtin", "spacy:NAME_OR_PATH", or a distilled one's file.
    """
    if path is not None and not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"path is {type(path).__name__}; give a saved model's path")
    readers = {"model": Parts.from_record, "phrases": PhraseModel.from_record}
    found = _shipped() if path is None else storage.load(path, readers)
    if isinstance(found, Parts):
        return Model(replace(found, annotator=resolve_annotator(annotator)) if annotator else found)
    if annotator:
        raise InputError("a phrase model keeps the annotator that it was built with; give none")
    return found


@cache
def _shipped() -> Parts:
    return storage.load(storage.SHIPPED / "model.qg", {"model": Parts.from_record})
