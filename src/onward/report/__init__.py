"""Pictures of the notes: the HTML page, and plots."""
