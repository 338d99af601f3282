"""Find what was learnt before: by its words, by its meaning, or by a task's goal."""
