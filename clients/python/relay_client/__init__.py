"""Publishes rows to Relay exactly once, and serves commands. Start at Publisher."""

from ._backlog import Rejection, RelayError
from ._commands import Call, Response
from ._lines import Json, Symbol, Value
from ._publisher import Publisher

__all__ = ["Call", "Json", "Publisher", "Rejection", "RelayError", "Response", "Symbol", "Value"]
