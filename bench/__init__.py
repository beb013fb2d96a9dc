"""Benchmarks of Hoodlet against Spark with Java Hudi. docs/performance.md describes the method."""
