"""The web server and the command line. Its commands and routes are public; its Python names are not."""
