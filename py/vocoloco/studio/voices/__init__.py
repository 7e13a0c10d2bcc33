"""The library of the user's voices, and designing new ones."""
