"""The Physical Travelling Salesman Problem: steer a ship past every waypoint."""

from playbench.envs.ptsp.rules import Ptsp

__all__ = ["Ptsp"]
