"""What a network answers over its inputs, and its loss over its weights."""
