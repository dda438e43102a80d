"""Reading a report: its data without a browser, and its page with one."""

import json
import math
import re
from pathlib import Path


def data_of(path: Path) -> dict:
    (text,) = re.findall(r'<script type="application/json" id="data">(.*?)</script>', path.read_text("utf-8"))
    return json.loads(text, object_hook=lambda value: value["infinity"] * math.inf if "infinity" in value else value)


def rows_of(table: dict) -> list[dict]:
    return [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]


def number(text: str) -> float:
    """The first number that `text` shows."""
    digits, percent = re.search(r"(-?[\d.]+)(%?)", text.replace(",", "").replace("\N{MINUS SIGN}", "-")).groups()
    return float(digits) / (100 if percent else 1)


class Page:
    """Every action waits until the charts have followed it."""

    def __init__(self, tab):
        self.tab = tab
        self.settle()

    def settle(self):
        self.tab.wait_for_selector("body[aria-busy=false]")

    def click(self, selector):
        self.tab.click(selector)
        self.settle()

    def choose(self, **labels):
        for control, label in labels.items():
            self.tab.select_option(f"#{control.replace('_', '-')}", label=str(label))
            self.settle()

    def type_payoff(self, **cells):
        for cell, value in cells.items():
            self.tab.fill(f"#payoff-{cell}", str(value))
            self.settle()

    def click_chart(self, figure, across, down=0.5):
        """Click within the plotting area, at these shares of its width and height."""
        self.tab.locator(f"#{figure}").scroll_into_view_if_needed()
        box = self.tab.locator(f"#{figure} .root path.background").first.bounding_box()
        self.tab.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
        self.settle()

    def text(self, selector):
        return self.tab.text_content(selector)

    def tile(self, name):
        return self.text(f".tile:visible:has(> :first-child:text-is('{name}')) strong")

    def counts(self):
        return {cell: number(self.text(f"#count-{cell}")) for cell in ("tp", "fp", "fn", "tn")}

    def table(self, selector):
        return self.tab.eval_on_selector_all(
            f"{selector} tr", "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )

    def download(self, selector) -> Path:
        self.tab.wait_for_timeout(200)  # Chromium drops downloads that come in a burst
        with self.tab.expect_download() as started:
            self.tab.click(selector)
        return started.value.path()
