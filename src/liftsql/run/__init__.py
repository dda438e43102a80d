"""Running calls. Only this package executes the templates, warns, and translates errors."""
