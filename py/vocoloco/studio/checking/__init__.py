"""Proofs a take: listens to it, and compares what is heard with what was to be said."""
