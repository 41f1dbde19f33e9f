"""Plans runs, carries them out in isolation, and verifies their answers."""
