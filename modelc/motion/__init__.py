"""What a method may ask of a model, as functions of a program."""
