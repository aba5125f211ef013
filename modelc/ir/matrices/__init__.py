"""Linear systems inside programs: dense, sparse, or as a tree; and complementarity problems."""
