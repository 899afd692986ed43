"""Finding mutants in an application, and putting them all behind switches."""
