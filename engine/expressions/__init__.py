"""The expression tree in which inputs, activations and answers are defined."""
