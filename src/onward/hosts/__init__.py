"""What Onward knows of agent hosts: how to set each one up, and how to read its transcripts."""
