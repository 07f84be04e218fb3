"""Tables, and how their columns become the numbers that neurons see."""
