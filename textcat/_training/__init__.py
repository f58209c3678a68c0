"""From labelled documents to the fitted parts of a model."""
