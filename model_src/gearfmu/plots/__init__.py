"""Pictures and pages of signals."""
