"""The vector type, the compiler and the step list: how the mathematics gets to run fast."""
