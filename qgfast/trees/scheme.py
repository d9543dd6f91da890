"""Schemes: names for a language together with its tag, label and entity inventories."""

import re

from qgfast.errors import InputError

ENGLISH_SPACY = "en-spacy"


def scheme_name(scheme: str) -> str:
    """Return the full name LANGUAGE-INVENTORY. An inventory alone is taken to be English."""
    if not isinstance(scheme, str) or not re.fullmatch(r"\w[\w.:-]*", scheme):
        raise InputError(f"{scheme!r} is not a scheme name; write one like 'en-spacy' or 'ja-ud'")
    scheme = scheme.lower()
    return scheme if re.match(r"[a-z]{2,3}-", scheme) else f"en-{scheme}"


def language_of(scheme: str) -> str:
    return scheme.partition("-")[0]


def pipeline_scheme(language: str, labels: set[str]) -> str:
    """Name the scheme of a spaCy pipeline. Only English ones commonly come in two."""
    universal = language == "en" and not labels.isdisjoint({"obj", "obl", "cop", "nsubj:pass"})
    return f"{language}-{'ud' if universal else 'spacy'}"
