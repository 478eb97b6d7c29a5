"""Reading users' files and writing results, for every command."""
