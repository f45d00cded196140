from difftest.cli.main import main

main()
