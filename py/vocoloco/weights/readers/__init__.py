"""Finds where the tensors lie in a checkpoint, without reading their values."""
