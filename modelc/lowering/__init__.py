"""From a declaration in SymPy to its dynamics as graphs."""
