"""The public interface as data: members with their parameters, and valid command lines."""

from argparse import Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from inspect import Parameter, signature
from pathlib import Path
from typing import Any
from unittest.mock import patch

import qgfast
from qgfast import adapters
from qgfast.cli.main import main
from qgfast.jobs.scorer import Scorer

_PAIR = "The bank sued the firm.", "The firm sued the bank."


def public_objects(scratch: Path) -> dict[str, Any]:
    """Give one object of each kind that a program can hold."""
    path, model = scratch / "pairs.tsv", qgfast.load()
    path.write_text("left\tright\n{}\t{}\n".format(*_PAIR), "utf-8")
    phrases, trees = qgfast.PhraseModel.build(path), model.parse(_PAIR)
    why, phrase_why = model.explain(*_PAIR), phrases.explain("sued", "sued")
    objects = {
        "qgfast": qgfast, "adapters": adapters, "Model": model, "Explanation": why,
        "change": why.changes[0], "link": why.links[0], "span": why.links[0].left,
        "Ranked": model.rank(_PAIR[0], _PAIR)[0], "Trees": trees, "tree": trees[0],
        "token": trees[0].tokens[0], "pairs": qgfast.read_pairs(path), "PhraseModel": phrases,
        "PhraseExplanation": phrase_why, "node": phrase_why.nodes[0],
        "feature": phrase_why.features[0], "CrossEncoder": adapters.CrossEncoder(),
        "ParaphraseClassifier": adapters.ParaphraseClassifier(), "Scorer": Scorer(),
    }  # fmt: skip
    if index := getattr(qgfast, "Index", None):
        objects["Index"] = index.build(_PAIR)
    if hasattr(model, "compare"):
        diff = model.compare(*_PAIR)
        objects |= {"diff": diff, "unit": diff.units[0]}
    return objects


def parameters(function: Any) -> list[list[Any]]:
    """List each parameter's name, kind and default, which is None if there is none."""
    return [
        [p.name, p.kind.name, None if p.default is Parameter.empty else repr(p.default)]
        for p in signature(function).parameters.values()
    ]


def command_parser() -> ArgumentParser:
    with patch.object(ArgumentParser, "parse_args", autospec=True) as parse:
        main([])
    return parse.call_args.args[0]


def command_lines(parser: ArgumentParser, words: tuple[str, ...] = ()) -> Iterator[list[str]]:
    """Yield each command with what it requires, and then with each flag and choice in turn."""
    actions = [action for action in parser._actions if action.dest not in ("help", "version")]
    if isinstance(actions[0], _SubParsersAction):
        for name, inner in actions[0].choices.items():
            yield from command_lines(inner, (*words, name))
        return
    required = [a for a in actions if not a.option_strings] + [
        a for a in actions if a.option_strings and a.required
    ]
    least = [*words, *(word for action in required for word in next(_uses(action)))]
    yield least
    yield from (least + use for a in actions if a.option_strings for use in _uses(a))


def _uses(action: Action) -> Iterator[list[str]]:
    count = action.nargs if isinstance(action.nargs, int) else 1 + (action.nargs in ("+", "*"))
    for flag in [[flag] for flag in action.option_strings] or [[]]:
        for value in action.choices or ["0.5" if action.type is float else "1"]:
            yield flag + [str(value)] * count
