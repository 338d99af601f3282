"""For each host: how to find its transcripts, and turn their records into events."""
