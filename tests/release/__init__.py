"""What a release offered and stored, recorded from outside so that the source is free to move."""
