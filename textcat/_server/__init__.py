"""A model behind HTTP, and a page that shows its reasons."""
