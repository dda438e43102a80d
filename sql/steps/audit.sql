{# Skipping and refusing rows. The audit is a scan of its own, which runs only if the coarse spans raise a doubt. #}
{% import 'dialect.sql' as dialect %}
{% import 'steps/labels.sql' as labels %}
{% import 'steps/rows.sql' as rows %}
{% from 'steps/spans.sql' import changed %}

{# An aggregate over the coarse spans. #}
{% macro in_doubt(q) -%}
{% set events = 'positives' if q.function.family == 'threshold' else 'total_actual' %}
coalesce({{ any_of(
    'bool_or(bucket IS NULL)',
    q.function.family == 'threshold' and 'min(lowest_label) < 0',
    all_of(q.positive.given, 'sum(%s) = 0' % events),
    q.holdout.given and q.fact('has_holdout') | sql,
) }}, TRUE)
{%- endmacro %}

{#
One row per model: whether the survey misled, whether to audit, whether every row has the same score, and a problem if
a source that `may_change` has done so since the prelude.
#}
{% macro first_look(q, function, may_change) -%}
{% set usable = '%s' if q.is_plain else 'CASE WHEN bucket IS NOT NULL THEN %s END' %}
SELECT
    {{ 'model_id' if q.model_keys else '1 AS model_id' }},
    count(*) AS span_count,
    sum(row_count) AS all_rows,
    max(row_count) / all_rows AS largest_share,
    count(*) > count(bucket) AS has_unusable,
    {% if function.score_end is defined %}
    (SELECT min({{ function.score_end(q, 'min') }}) = max({{ function.score_end(q, 'max') }}) FROM liftsql_prelude) AS is_constant,
    {% else %}
    min({{ usable % 'score_min' }}) AS lowest,
    max({{ usable % 'score_max' }}) AS highest,
    lowest = highest AS is_constant,
    {% endif %}
    {% if may_change and q.has_prelude %}
    CASE WHEN sum({{ usable % 'row_count' }}) <> (SELECT sum(prelude_rows) FROM liftsql_prelude) THEN {{ changed | literal(q) }} END AS problem,
    {% endif %}
    {% if q.is_plain %}
    has_unusable OR isfinite(greatest(UNPACK(abs(sum(COLUMNS(* EXCLUDE ({{ leading(q.keys) }} bucket))))))) IS NOT TRUE
    {% if q.lacks_ends %}
    OR min(bucket) < 0 OR max(bucket) > {{ q.even_cells }}
    {% elif q.is_range_exact %}
    OR lowest < {{ pick('model_id', q.bounds('low')) }} OR highest > {{ pick('model_id', q.bounds('high')) }}
    {% endif %}
    AS is_misled,
    {% else %}
    FALSE AS is_misled,
    {% endif %}
    {{ in_doubt(q) }} AS in_doubt
FROM liftsql_coarse
{{ group_by(q.model_keys) }}
{%- endmacro %}

{% macro refuse(q, input, test, fault) -%}
WHEN {{ test }}
    THEN {{ (input.subject ~ " holds '") | literal(q) }} || {{ dialect.shown(q, input.raw) }} || {{ ("', which " ~ fault) | literal(q) }}
{%- endmacro %}

{% macro row_problem(q) -%}
CASE
    {{ refuse(q, q.actual, "abs(actual_value) = CAST('inf' AS DOUBLE)", 'is infinite') }}
    {% for each in q.numbers %}
    {{ refuse(q, each, '%s IS NULL AND %s IS NOT NULL' % (each.value, labels.present(q, each.raw)), 'is not a number') }}
    {{ refuse(q, each, "abs(%s) = CAST('inf' AS DOUBLE)" % each.value, 'is infinite') }}
    {% if each.argument in ('weight', 'exposure', 'cost') %}
    {{ refuse(q, each, each.value ~ ' < 0', 'is negative') }}
    {% endif %}
    {% endfor %}
    {% for each in q.predictions if q.e %}
    {% set overflows = all_of(
        'exposure_value > 0', dialect.is_finite(q, 'exposure_value'), dialect.is_finite(q, each.value), dialect.is_nan(q, each.score),
    ) %}
    {{ refuse(q, each, overflows, 'is too large for its exposure') }}
    {% endfor %}
    {% for each in q.predictions if q.compare.is_in('ratio') %}
    {% set is_needed = all_of(q.compare.is_in('ratio'), q.e and 'exposure_value > 0' or true) %}
    {{ refuse(q, each, all_of(is_needed, each.value ~ ' <= 0'), 'is not positive, as a ratio needs') }}
    {% endfor %}
END
{%- endmacro %}

{# One row per segment: its skipped rows, and the evidence for the verdict. #}
{% macro audit(q) -%}
{% set is_strange = any_of(
    not q.by_class and "actual_value IS NULL AND %s <> ''" % labels.folded(q, labels.present(q, q.actual.raw)),
    q.function.family == 'threshold' and 'actual_value NOT IN (-1, 0, 1) AND ' ~ dialect.is_finite(q, 'actual_value'),
) %}
SELECT
    {{ leading(q.segments) }}
    count_if(is_skipped) AS rows_skipped,
    {% if q.function.family == 'lift' %}
    {% for key in q.class_keys or [none] %}
    {% set actual = labels.is_of_class(q, key) if key else 'actual_value' %}
    {% set weighted = product(rows.amount(q, actual, q.actual_is_rate), q.w) %}
    sum({{ weighted }}) FILTER (WHERE is_skipped AND {{ dialect.is_finite(q, weighted) }}) AS actual_skipped_{{ loop.index }},
    {% endfor %}
    {% endif %}
    {% for each in [q.actual] + q.numbers if not q.is_chained %}
    count_if({{ each.value }} IS NULL OR {{ dialect.is_nan(q, each.value) }}{{ ' OR exposure_value = 0' if each.id == 'exposure' }}) AS {{ each.id }}_missing,
    {% endfor %}
    count_if(NOT is_skipped) AS rows_used,
    {% if q.holdout.given %}
    count_if(NOT is_skipped AND is_holdout) AS rows_held_out,
    {% endif %}
    count_if(actual_value = 1) AS ones,
    count_if(actual_value = 0) AS zeros,
    count_if(actual_value = -1) AS minus_ones,
    min(unmatched) AS first_label,
    max(unmatched) AS last_label,
    min(row_problem) AS row_problem
FROM (
    SELECT
        *,
        is_usable IS NOT TRUE AS is_skipped,
        CASE
            WHEN {{ when(q.positive.given, 'actual_value = 0', is_strange or 'FALSE') }}
                THEN left({{ labels.folded(q, q.actual.raw) }}, 80)
        END AS unmatched,
        CASE WHEN is_usable THEN NULL ELSE {{ row_problem(q) }} END AS row_problem
    FROM liftsql_checked
    {% if q.is_chained %}
    WHERE (SELECT {{ in_doubt(q) }} FROM liftsql_coarse)
    {% endif %}
) AS inspected
{{ group_by(q.segments) }}
{%- endmacro %}

{# One row, with the reason to refuse the call if there is one. #}
{% macro verdict(q) -%}
{% set holds = (q.actual.subject ~ " holds '") | literal(q) %}
{% set used = '(SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / %d' % q.scores | length %}
SELECT
    {% for each in [q.actual] + q.numbers if not q.is_chained %}
    sum({{ each.id }}_missing) AS {{ each.id }}_missing,
    {% endfor %}
    sum(rows_skipped) AS rows_skipped,
    min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
    CASE
        WHEN min(row_problem) IS NOT NULL
            THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
            {% if q.is_macro %}
                || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
            {% endif %}
        {% if q.positive.given %}
        WHEN {{ all_of(q.positive.given, 'sum(ones) = 0 AND min(first_label) < max(last_label)') }}
            THEN 'positive: no row has the label ''' || CAST({{ q.positive }} AS VARCHAR) || '''. Give one that '
                || 'occurs: ' || {{ holds }} || labels_seen || '''.'
        {% endif %}
        {% if q.positive.given is not true %}
        WHEN {{ all_of(negate(q.positive.given), 'labels_seen IS NOT NULL') }}
            THEN {{ holds }} || labels_seen || '''. '
                || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                || 'Say which label is the event, with positive.'
        {% endif %}
        {% if q.function.family == 'threshold' %}
        WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
            THEN {{ holds }} || '-1'' and ''0''. Say which label is the event, with positive.'
        {% endif %}
        {% if q.holdout.given %}
        WHEN {{ all_of(q.fact('has_holdout'), 'sum(rows_used) > 0 AND sum(rows_held_out) IN (0, sum(rows_used))') }}
            THEN 'holdout: the condition holds for ' || if(sum(rows_held_out) = 0, 'no', 'every') || ' usable row. '
                || 'It must leave rows to choose a threshold on, and rows to measure it on.'
        {% endif %}
        WHEN {{ used }} = 0 AND sum(rows_skipped) > 0
            THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                || 'exposure in a column that the call needs.'
        WHEN {{ used }} = 0
            THEN 'source: no usable row. The source, or its slice, is empty.'
        WHEN sum(rows_used + rows_skipped) > 0
            AND sum(rows_used{{ ' - rows_held_out' if q.holdout.given }}) <> {{ used }}
            THEN {{ changed | literal(q) }}
    END AS problem
FROM liftsql_audit
{%- endmacro %}
