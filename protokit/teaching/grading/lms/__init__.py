"""Grades and feedback in the forms that Canvas, Moodle and Gradescope take."""
