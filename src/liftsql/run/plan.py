"""A function's steps in order: coarse spans, the audit, opening, one more look, and the answer."""

from liftsql.render.query import Query
from liftsql.render.templates import finished, template
from liftsql.run import notices, tuning
from liftsql.run.coarse import Looks, make_coarse_spans
from liftsql.run.engine import Engine
from liftsql.run.runner import Runner
from liftsql.run.splitting import Splitter


class Plan(Runner):
    """Runs all but the last statement, which `prepare` returns. `notices` gathers what the user should know."""

    def __init__(self, query: Query, engine: Engine) -> None:
        super().__init__(query, engine)
        self.notices: list[str] = []

    def prepare(self, *, raises_problems: bool = False) -> str:
        road, looks = make_coarse_spans(self)
        spans = self._audit(looks)
        span_count = sum(look["span_count"] for look in looks)
        self.learn(most_rows=max(look["all_rows"] for look in looks), has_many_spans=span_count > tuning.MANY_SPANS)
        if road == "by bucket":
            if self.query.function.takes("points") and self.query.is_clean and not self.query.segments:
                self.learn(
                    has_enough_spans=all(look["span_count"] >= int(self.query["points"].sql) for look in looks),
                    largest_share=max(look["largest_share"] for look in looks),
                )
            spans = self._open(spans, span_count)
        if hasattr(self.steps, "wanted") and not self.query.sorts_rows:
            self._look_again(spans)
        return self._last_statement(spans, raises_problems)

    def _audit(self, looks: Looks) -> str:
        """Refuse bad rows and count the skipped ones. Returns the spans of the others."""
        audit = template("steps/audit")
        skipped = 0
        if not looks or any(look["in_doubt"] for look in looks):
            self.scan("liftsql_audit", audit.audit(self.query), reads="checked")
            verdict = self.row(audit.verdict(self.local))
            skipped = verdict["rows_skipped"]
            self.notices += notices.skipped_rows(self.query, verdict)
        self.notices += notices.constant_scores(self.query, [look["model_id"] for look in looks if look["is_constant"]])
        self.learn(is_clean=not skipped, has_audit=bool(skipped or self.query["holdout"].given))
        if not skipped:
            return "liftsql_coarse"
        self.keep("liftsql_spans", template("steps/spans").usable())
        return "liftsql_spans"

    def _open(self, spans: str, span_count: int) -> str:
        """Split the spans that the answer must see inside, until none is left. Returns the new spans."""
        self.learn(sorts_pieces=self.may_sort)
        splitter, is_final = Splitter(self), False
        while not is_final:
            self.learn(merges_spans=span_count * max(len(self.query.payoffs), 1) > tuning.MERGE_SPANS)
            spans, opened = self._examine(spans)
            if not self.keep("liftsql_opened", opened):
                break
            span_count, is_final = splitter.split(spans)
            spans = "liftsql_spans"
            # Those that still lack their ends lie inside a bin.
            self.learn(lacks_ends=False)
        return spans

    def _examine(self, spans: str) -> tuple[str, str]:
        """The spans to go on with, and a query for those of them to open."""
        return spans, template("steps/spans").opened(self.local, self.steps, spans)

    def _look_again(self, spans: str) -> None:
        function = self.query.function
        wanted = self.steps.wanted(self.local, spans)
        is_wanted = bool(wanted) and self.keep("liftsql_wanted", wanted)
        self.learn(has_found=bool(is_wanted))
        if function.returns_source_rows:
            self.learn(**self.row(template("steps/dealing").shares_runs("liftsql_wanted")))
        if not hasattr(self.steps, "found"):
            return
        if hasattr(self.steps, "finds_in_spans") and self.steps.finds_in_spans(self.query):
            self.keep("liftsql_found", self.steps.found(self.local, spans))
        elif function.returns_source_rows or function.family == "threshold":
            self.scan("liftsql_found", self.steps.found(self.query), "liftsql_wanted")
        elif is_wanted and self.scans_models_apart:
            self.scan_apart("liftsql_found", lambda alone, _: self.steps.found(alone))
        elif is_wanted:
            self.scan("liftsql_found", self.steps.found(self.query))

    def _last_statement(self, spans: str, raises_problems: bool) -> str:
        reads_rows = hasattr(self.steps, "ranks_every_row") or self.query.sorts_rows
        if reads_rows and not self.query.function.returns_source_rows and not self.is_small:
            self.glimpse()
        if reads_rows and self.engine.source.is_live and not self.query.snapshot:
            # A row may have arrived since the audit.
            self.learn(is_clean=False)
        self.learn(raises_problems=raises_problems)
        return finished(template("statements").last(self.local, self.steps, spans, reads_rows))
