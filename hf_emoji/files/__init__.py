"""Reading users' files and writing results, for every command.

Libraries that are slow to import load on first use, so that a typed post does not wait for them.
"""
