"""`python -m modhost.cli`."""

from modhost.cli import main

main()
