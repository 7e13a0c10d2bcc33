"""For each family, a module with its small files and a table of the tensors that we read."""
