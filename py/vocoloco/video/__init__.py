"""Video files: what a host must do with one, its sound on the picture's clock, and its subtitle tracks."""
