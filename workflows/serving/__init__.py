"""The GBEA's suites behind COCO's socket protocol."""

from playbench.workflows.serving.server import Server, coco_ports

__all__ = ["Server", "coco_ports"]
