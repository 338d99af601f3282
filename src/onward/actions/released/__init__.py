"""The modules that 0.1 had in `onward.actions`, and that have since been split or renamed."""
