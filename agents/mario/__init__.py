"""The compiled players of Mario."""
