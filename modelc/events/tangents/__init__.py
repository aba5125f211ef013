"""What events do to the derivatives of a run, and where they leave it none."""
