"""Kernels, and the one routine that sums them for training, prediction and plots."""
