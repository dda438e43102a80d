"""The public functions. docs/reference.md lists their arguments and result columns."""
