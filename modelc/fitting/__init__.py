"""Read measurements, and fit a model to them."""
