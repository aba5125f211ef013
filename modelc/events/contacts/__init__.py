"""Impacts, and the choice of what rests and sticks: one complementarity problem."""
