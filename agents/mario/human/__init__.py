"""A player with human limits."""
