"""What the engine expects of a model, and the parts that several models have in common."""
