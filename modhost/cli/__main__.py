from modhost.cli import main

main()
