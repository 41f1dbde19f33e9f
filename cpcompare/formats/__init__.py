"""Readers that turn files into models."""
