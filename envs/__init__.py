"""The games: rules as kernels, and their drawing."""
