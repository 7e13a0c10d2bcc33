"""What a host's storage must offer, the package's own files, and writing safely. Internal."""
