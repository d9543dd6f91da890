"""What a whole corpus scored, for use as a metric."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations


@dataclass
class Tally:
    """Sums over the rows that were scored. `kinds` counts rows among the `examined` ones."""

    scored: int = 0
    total: float = 0.0
    squares: float = 0.0
    kept: int = 0
    examined: int = 0
    kinds: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, scores: np.ndarray, threshold: float, changes: Iterable[str | None]) -> "Tally":
        scores = scores[~np.isnan(scores)]
        examined = [kinds for kinds in changes if kinds is not None]
        sums = math.fsum(scores.tolist()), math.fsum((scores**2).tolist())
        kinds = dict(Counter(" ".join(examined).split()))
        return cls(len(scores), *sums, int((scores >= threshold).sum()), len(examined), kinds)

    def add(self, other: "Tally") -> None:
        for name in ("scored", "total", "squares", "kept", "examined"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.kinds = dict(Counter(self.kinds) + Counter(other.kinds))

    def figures(self) -> dict[str, Any]:
        """The 95% intervals take rows as independent. The share's is Wilson's."""
        n, mean, share = self.scored, None, None
        mean_interval = share_interval = None
        if n:
            mean, share = self.total / n, self.kept / n
            half = _Z * math.sqrt(share * (1 - share) * n + _Z**2 / 4) / (n + _Z**2)
            share_interval = _around((self.kept + _Z**2 / 2) / (n + _Z**2), half)
        if mean is not None and n > 1:
            variance = max(self.squares - n * mean**2, 0) / (n - 1)
            mean_interval = _around(mean, _Z * math.sqrt(variance / n))
        return {
            "scored": n,
            "mean": mean,
            "mean_interval": mean_interval,
            "kept": self.kept,
            "share_kept": share,
            "share_kept_interval": share_interval,
            "examined": self.examined,
            "changes": dict(sorted(self.kinds.items(), key=lambda kind: (-kind[1], kind[0]))),
        }


def _around(centre: float, half: float) -> list[float]:
    return [max(centre - half, 0.0), min(centre + half, 1.0)]


def as_lines(summary: dict[str, Any]) -> list[str]:
    """Word the figures, with the `threshold` and `signature` that `score` adds to them."""
    if not summary["scored"]:
        return []
    mean = f"mean score {summary['mean']:.4f}"
    if summary["mean_interval"]:
        mean += " (95% interval {:.4f} to {:.4f})".format(*summary["mean_interval"])
    lines = [
        mean,
        "kept {:.1%} at threshold {:.4g} (95% interval {:.1%} to {:.1%})".format(
            summary["share_kept"], summary["threshold"], *summary["share_kept_interval"]
        ),
    ]
    if examined := summary["examined"]:
        counts = ", ".join(f"{kind} {count:,}" for kind, count in summary["changes"].items())
        among = f", among the first {examined:,} (--summary counts all)"
        lines.append(
            f"rows with changes{among * (examined < summary['scored'])}: {counts or 'none'}"
        )
    return [*lines, f"signature {summary['signature']}"]
