"""What can be learnt of a model beyond running it."""
