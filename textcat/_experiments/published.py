"""The figures that Di Nunzio and Micarelli print in "Does a New Simple Gaussian Weighting Approach Perform
Well in Text Categorization?"."""

#: The paper's ThresP, one for each column of Tables 3 to 6, and its ThresE.
MIN_PRESENCES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
MIN_EXPRESSIVENESS = 0.6

#: Table 2: training and test stories.
STORIES = {
    "earn": (2877, 1087),
    "acq": (1650, 719),
    "money-fx": (538, 179),
    "grain": (433, 149),
    "crude": (389, 189),
    "trade": (369, 118),
    "interest": (347, 131),
    "ship": (197, 89),
    "wheat": (212, 71),
    "corn": (182, 56),
}

#: Table 3: terms that pass both thresholds.
TERMS = {
    "acq": (11115, 65, 15, 7, 6, 3),
    "corn": (3257, 82, 20, 12, 7, 3),
    "crude": (6126, 99, 24, 12, 4, 1),
    "earn": (10455, 46, 19, 12, 9, 6),
    "grain": (5448, 64, 17, 10, 5, 3),
    "interest": (3863, 92, 20, 9, 6, 4),
    "money-fx": (5545, 116, 30, 13, 4, 2),
    "ship": (4084, 80, 17, 3, 0, 0),
    "trade": (5795, 149, 37, 17, 6, 3),
    "wheat": (3543, 75, 17, 10, 4, 4),
}

#: The number of the table that reports each weighting.
TABLE = {"product": 4, "gaussian": 5, "simple": 6}

#: Tables 4 to 6. None stands where the paper prints no value.
ACCURACY: dict[str, dict[str, tuple[float | None, ...]]] = {
    "product": {
        "micro_f1": (0.894, 0.891, 0.862, 0.836, 0.816, None),
        "macro_recall": (0.727, 0.725, 0.682, 0.684, 0.615, None),
        "macro_precision": (0.797, 0.789, 0.656, 0.778, 0.814, None),
    },
    "gaussian": {
        "micro_f1": (0.892, 0.893, 0.876, 0.856, 0.832, 0.748),
        "macro_recall": (0.726, 0.725, 0.692, 0.666, 0.613, 0.532),
        "macro_precision": (0.794, 0.797, 0.789, 0.810, 0.809, 0.804),
    },
    "simple": {
        "micro_f1": (0.891, 0.893, 0.877, 0.855, 0.830, 0.747),
        "macro_recall": (0.722, 0.720, 0.693, 0.662, 0.588, 0.524),
        "macro_precision": (0.791, 0.793, 0.685, 0.806, 0.791, 0.802),
    },
}
