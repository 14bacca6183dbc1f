"""Writes what follows from core/spec. scripts/generate runs it."""
