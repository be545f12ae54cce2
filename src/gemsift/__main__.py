from gemsift.cli import main

main()
