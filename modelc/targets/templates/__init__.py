"""The fixed parts of exported files."""
