"""Draw a neural network, train it on your own table and watch it learn."""
