"""Queries that know nothing of the behaviours: the control for those that do."""

from torch import Tensor

from apezoo import Ethogram
from apezoo.interfaces import QueryInitialiser
from apezoo_plugins.heads._class_tokens import new_queries


class RandomQueries(QueryInitialiser):
    """Gaussian noise, drawn from the training seed."""

    def __call__(self, behaviours: Ethogram, dim: int) -> Tensor:
        return new_queries(len(behaviours), dim).detach()
