"""The models that ship with modelc. Load one with `mc.load(name)`."""
