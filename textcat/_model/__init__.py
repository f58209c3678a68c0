"""A trained model, its settings, its report and its file."""
