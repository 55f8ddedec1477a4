"""The public functions, by family. Each holds its docstring and hands over to an engine."""
