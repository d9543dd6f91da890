"""Read spaCy's `Doc` and `DocBin`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from qgfast.errors import (
    FormatError,
    InputTypeError,
    MissingFileError,
    MissingPackageError,
    RowError,
    RowTypeError,
)
from qgfast.trees.text import is_blank
from qgfast.trees.tokens import Token, Tree


def import_spacy() -> Any:
    try:
        import spacy
    except ImportError as error:
        raise MissingPackageError("this needs spaCy; run `pip install spacy`") from error
    return spacy


def is_doc(value: object) -> bool:
    """Recognise a `Doc` without importing spaCy."""
    return any(c.__name__ == "Doc" and c.__module__.startswith("spacy") for c in type(value).mro())


def iterate_docs(source: Any, language: str) -> Iterator[Any]:
    """Yield the Docs of an iterable, a `DocBin` or a `.spacy` file, checking that they are Docs."""
    if isinstance(source, str | os.PathLike):
        source = _read_docbin(Path(source))
    if hasattr(source, "get_docs"):
        # A DocBin records no language. A bare vocabulary avoids loading that language's tokenizer.
        spacy = import_spacy()
        source = source.get_docs(
            spacy.vocab.Vocab(lex_attr_getters={spacy.attrs.LANG: lambda _: language})
        )
    if is_doc(source) or not isinstance(source, Iterable):
        raise InputTypeError(f"expected several Docs, got one {type(source).__name__}; pass a list")
    for row, doc in enumerate(source):
        if not is_doc(doc):
            raise RowTypeError(row, f"expected a spaCy Doc, got {type(doc).__name__}")
        yield doc


def tree_of(doc: Any, row: int) -> Tree:
    """Convert a parsed Doc. Space tokens go, and their dependents move up to a real word."""
    words = [token for token in doc if not is_blank(token.text)]
    if words and not doc.has_annotation("DEP"):
        raise RowError(row, "the Doc has no dependency parse; use a pipeline that has a parser")
    numbers = {token.i: number for number, token in enumerate(words, 1)}

    def head_of(token: Any) -> int:
        for _ in range(len(doc)):
            if token.head.i == token.i:
                return 0
            token = token.head
            if token.i in numbers:
                return numbers[token.i]
        raise RowError(row, "the heads form a cycle; correct the parse")

    tokens = [
        Token(
            token.text,
            token.lemma_ or token.text,
            token.tag_ or token.pos_,
            token.ent_type_,
            head_of(token),
            token.dep_,
            token.idx,
            token.idx + len(token),
        )
        for token in words
    ]
    return Tree(doc.text, tokens)


def _read_docbin(path: Path) -> Any:
    if not path.is_file():
        raise MissingFileError(f"there is no DocBin file at {path}")
    docbin = import_spacy().tokens.DocBin(store_user_data=True)
    try:
        return docbin.from_disk(path)
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(f"{path} is not a spaCy DocBin, or is damaged") from error
