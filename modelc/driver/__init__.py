"""The time loop, and the programs that steppers, runs and exports are made of."""
