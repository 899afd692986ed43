from e2eval.cli import main

main()
