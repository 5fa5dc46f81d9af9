"""The JSON protocol of `riido-hints`. See docs/protocol.md."""
