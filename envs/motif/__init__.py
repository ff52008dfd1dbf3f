"""Motif: copy a pattern of five cells in five flips."""

from playbench.envs.motif.rules import Motif

__all__ = ["Motif"]
