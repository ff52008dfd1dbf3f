"""Many games of TopTrumps."""
