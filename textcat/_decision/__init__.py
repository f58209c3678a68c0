"""From scores to labels: calibration, the cut and the review."""
