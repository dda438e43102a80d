"""Where the files that ship with the package are: the templates, the macro script and the demo data."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries them inside the package. A checkout keeps them at its top level.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent
TEMPLATES = ROOT / "sql"
MACRO_SCRIPT = ROOT / "macros" / "liftsql.sql"
DEMO_DATA = ROOT / "fixtures" / "demo"
