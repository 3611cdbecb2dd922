"""What drives a train."""
