"""Opening an FMU, ours or anyone's, and stepping it, here or on workers."""
