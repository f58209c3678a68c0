"""From a term matrix to a score for each category."""
