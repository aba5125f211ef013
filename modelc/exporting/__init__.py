"""Write a model and its integrator as files that stand alone."""
