"""The one place that reads other libraries' arrays."""
