"""Feature maps φ(x): a linear model on top of them is curved in x."""
