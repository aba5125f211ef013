"""Find where a step must end, and act there."""
