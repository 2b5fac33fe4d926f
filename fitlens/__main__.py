from fitlens.cli import main

main()
