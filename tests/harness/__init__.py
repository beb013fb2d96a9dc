"""What tests and benchmarks share: the program under test, and real peers to run it against."""
