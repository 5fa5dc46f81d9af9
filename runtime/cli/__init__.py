"""The commands: `riido-hints` for programs and `riido` for people."""
