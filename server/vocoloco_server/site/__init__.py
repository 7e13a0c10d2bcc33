"""The page's files: laid out as a build, and then served or exported."""
