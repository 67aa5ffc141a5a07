"""One module per family of functions, each with a generator `constants()`."""
