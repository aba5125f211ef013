"""Changes to whole programs that keep their results."""
