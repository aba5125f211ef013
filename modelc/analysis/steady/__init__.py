"""What `equilibrium`, `trim` and `linearize` share: states of rest and of steady motion."""
