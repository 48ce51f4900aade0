"""Generated footage of an articulated ape figure, for the demo, tests and benchmarks."""

from apezoo.jobs.generated.datasets import BEHAVIOURS, generate_multilabel, generate_panaf

__all__ = ["BEHAVIOURS", "generate_multilabel", "generate_panaf"]
