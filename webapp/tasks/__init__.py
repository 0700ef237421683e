"""What is predicted, and how an answer is judged. Each task is a subclass of `Task`, and has a place in `registry`."""
