"""Dual TV-L1 optical flow. `apezoo.flow.batched` holds the torch path; nothing here imports it."""

from apezoo.flow.pairs import optical_flow, optical_flows
from apezoo.flow.parameters import Parameters

__all__ = ["Parameters", "optical_flow", "optical_flows"]
