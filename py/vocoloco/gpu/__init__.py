"""Ops on `[rows, channels]` tensors, recorded into plans that a device replays. Internal."""
