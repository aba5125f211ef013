"""The equations in SymPy: derived, tidied, and written as text, LaTeX and MathML."""
