from neuropad.cli import main

main()
