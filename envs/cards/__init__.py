"""Cards: take one of three cards, ten times, for the highest gain, and stay alive."""

from playbench.envs.cards.rules import Cards

__all__ = ["Cards"]
