"""Remove a text, an experiment or a task from everything that Onward keeps."""
