"""The live page: its template, its styles and its scripts."""
