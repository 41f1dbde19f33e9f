"""Counting that searches one solution of each class, and weighs it by the size of its class."""
