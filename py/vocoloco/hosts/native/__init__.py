"""CPython: the only code that imports wgpu."""
