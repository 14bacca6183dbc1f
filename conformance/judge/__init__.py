"""The judge of the conformance suite. ../README.md gives the format of its cases."""
