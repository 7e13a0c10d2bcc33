"""Whole jobs on real weights, beside an earlier commit."""
