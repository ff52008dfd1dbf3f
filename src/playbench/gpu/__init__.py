"""Running kernels on an NVIDIA GPU. This needs the extra `cuda`, and only `playbench.devices` imports it."""
