"""`vocoloco bench`: the engine's speed on this device, at the models' full shapes, on random weights. Internal."""
