"""SymPy expressions as people read them: as text, Unicode, LaTeX and MathML."""
