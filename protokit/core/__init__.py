"""What everything else rests on: input checks, base classes, blocks of work and saved files."""
