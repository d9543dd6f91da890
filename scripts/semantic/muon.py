"""Muon: momentum whose step is made orthogonal. PyTorch's own works in bfloat16, slow on CPUs."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _ITERATIONS, _COEFFICIENTS = 0.95, 5, (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    """Steps are scaled to the size of AdamW's, so both take one learning rate."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,), (a, b, c) = self.param_groups, _COEFFICIENTS
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("mean", torch.zeros_like(matrix))
            x = matrix.grad.lerp(mean.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            x = x / (x.norm() + 1e-12)
            for _ in range(_ITERATIONS):  # Newton-Schulz; no layer has more outputs than inputs
                gram = x @ x.T
                x = a * x + (b * gram + c * gram @ gram) @ x
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(x, alpha=0.2 * group["lr"] * matrix.shape[1] ** 0.5)
