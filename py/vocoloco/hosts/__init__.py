"""The two places where the engine runs. Each supplies a device, a store and model sources. Internal."""
