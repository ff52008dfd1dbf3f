"""The algorithm `auto` for one objective."""
