"""What every kind of project has: a journal, a place in the store, and backups."""
