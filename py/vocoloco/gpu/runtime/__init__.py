"""From the dispatches that ops ask for to work on a device: tensors, plans, the pool and the queue."""
