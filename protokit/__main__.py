"""`python -m protokit` is the `protokit` command."""

from protokit.cli import main

if __name__ == "__main__":
    main()
