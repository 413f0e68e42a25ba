"""Slides, quiz sheets and the book, all made from the chapters and the quiz files."""
