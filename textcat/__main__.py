"""``python -m textcat``."""

from textcat.cli import main

if __name__ == "__main__":
    main()
