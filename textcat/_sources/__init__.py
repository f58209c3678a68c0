"""Sources of evidence: each gives a document a score for every category."""
