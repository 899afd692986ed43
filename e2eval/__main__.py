import sys

from e2eval.cli import main, main_as_test_evaluator

first = sys.argv[1] if len(sys.argv) > 1 else ""
# The original's module form has flags and no command.
if first.startswith("-") and first not in ("-h", "--help", "--version"):
    main_as_test_evaluator()
main()
