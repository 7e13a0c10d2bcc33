"""CAM++, whose embeddings tell voices apart."""
