"""What people keep and come back to: voices, narrations, dubs and transcripts. Internal."""
