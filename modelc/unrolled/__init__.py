"""A step as straight-line formulas, with no loop or record: for `lambdify` and minimal exports."""
