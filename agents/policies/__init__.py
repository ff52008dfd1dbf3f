"""Users' functions, torch modules and Stable-Baselines3 models as players of any game."""
