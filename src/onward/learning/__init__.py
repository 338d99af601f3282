"""What reaches a later conversation: the words of the user, rules, and commands that work."""
