"""Crowds of attentive characters."""
