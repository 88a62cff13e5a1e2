"""Hooks on single objects: their pluggy specs, validation, dispatch and async batches."""
