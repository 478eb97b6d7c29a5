"""Measurements against peers. Each script takes the data's location as an argument."""
