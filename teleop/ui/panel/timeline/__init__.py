"""The panel's timeline, on which a motion is edited to its sound."""
