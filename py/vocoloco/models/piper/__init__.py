"""Piper's VITS (Kim et al., 2021): the starter voice."""
