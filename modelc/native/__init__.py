"""Programs as machine code in this process."""
