"""Times the engine beside its peers, on one adapter and in one run. scripts/peers.py starts it."""
