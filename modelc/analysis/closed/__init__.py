"""What `solve` is made of: one oscillator, normal modes, residues, and linear constraints."""
