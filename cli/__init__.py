"""The `playbench` command: it parses, calls the library and prints."""
