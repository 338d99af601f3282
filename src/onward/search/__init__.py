"""Search in notes and conversations, by words or by meaning."""
