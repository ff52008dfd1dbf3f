"""`playbench play` for the games of the general interface: in a window, to a video, or unseen."""
