"""The Taylor-series method: its recurrences, the sums that those need, and its steps."""
