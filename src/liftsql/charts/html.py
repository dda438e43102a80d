"""What a page needs to draw charts offline, and the page that holds a single chart."""

import json
from functools import cache
from html import escape
from typing import Any

# The browser itself then refuses any request. Vega compiles its expressions, hence unsafe-eval.
OFFLINE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
)


@cache
def vega_libraries() -> str:
    import vl_convert

    credit = "/* Vega, Vega-Lite and Vega-Embed: University of Washington Interactive Data Lab, BSD-3-Clause. */"
    return f"{credit}\n{vl_convert.javascript_bundle()}"  # type: ignore[call-arg]


def script_json(value: object) -> str:
    """JSON that cannot close the script element that holds it, whatever its text says."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def chart_page(spec: dict[str, Any]) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{OFFLINE_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(spec["title"]["text"])}</title>
<div id="chart"></div>
<script type="application/json" id="spec">{script_json(spec)}</script>
<script type="module">{vega_libraries()}</script>
<script type="module">
const spec = JSON.parse(document.getElementById("spec").textContent);
vegaEmbed("#chart", spec, {{ renderer: "svg", actions: false }});
</script>
</html>
"""
