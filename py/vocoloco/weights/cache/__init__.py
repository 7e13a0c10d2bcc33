"""Converts tensors to the kernels' layouts, and stores them in checksummed blocks."""
