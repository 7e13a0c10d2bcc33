"""The values that every layer passes around. `vocoloco.__all__` says which are public."""
