"""The equations in SymPy: derived step by step, and put in the form that a textbook gives."""
