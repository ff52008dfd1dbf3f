"""`playbench play` for Mario and the games of the general interface: in a window, to a video, or unseen."""

MAX_EPISODES = 1_000_000
PATIENCE = 1.0  # seconds of play, after which other processes are worth their start
