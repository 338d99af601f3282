"""Files, locks, text, dates and redaction: what has nothing to do with tasks."""
