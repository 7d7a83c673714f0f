"""What every command shares: its options, and how it talks to the terminal."""
