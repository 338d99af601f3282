"""Earlier versions of the notes and snapshots of uncommitted work, kept outside the work tree."""
