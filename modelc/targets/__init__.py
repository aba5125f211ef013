"""Printers for programs: one for each language, and native code through LLVM."""
