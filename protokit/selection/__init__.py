"""Choosing a setting by validation, without refitting for every candidate."""
