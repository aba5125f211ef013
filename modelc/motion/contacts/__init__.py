"""The motion while contacts rest and switches stick."""
