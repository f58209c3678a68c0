"""One table reader, one label reader, and the writers."""
