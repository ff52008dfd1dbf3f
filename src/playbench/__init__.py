"""Let agents play game content, measure what happened, and search for better content."""

__version__ = "0.1.0"
