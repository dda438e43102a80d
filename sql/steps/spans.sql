{#
Spans are disjoint ranges of score, each with its rows' sums. Coarse spans are one for each bucket. A function
names those that it must see inside, and a second scan replaces them by finer ones.
#}
{% import 'dialect.sql' as dialect %}
{% from 'steps/rows.sql' import cell %}

{# The sums that two scans of the same rows must agree on, besides the count. #}
{% set compared = {'threshold': ['positives', 'negatives'], 'lift': ['total_weight', 'total_actual']} %}

{# A score a little to one `side` of the middle of an even cell. It orders the spans as their real ends would. #}
{% macro stand_in(q, side) -%}
{% set low, high = pick('model_id', q.bounds('low')), pick('model_id', q.bounds('high')) %}
{{ low }} + (scored.bucket {{ side }} 0.25e0) * (({{ high }} - {{ low }}) / {{ q.even_cells }})
{%- endmacro %}

{% macro sums(q, function, bucket, by_score=false, stands_in=false) -%}
{{ leading(q.keys, 'scored') }}
{{ bucket }} AS bucket,
{% if stands_in %}
{{ stand_in(q, '-') }} AS score_min,
{{ stand_in(q, '+') }} AS score_max,
{% elif function.score_end is not defined %}
{{ 'score' if by_score else 'min(score)' }} AS score_min,
{{ 'score' if by_score else 'max(score)' }} AS score_max,
{% endif %}
{{ function.measures(q) }}
CAST(count(*) AS DOUBLE) AS row_count
{%- endmacro %}

{# One row per bucket, or with `by_score` per score. The rows that cannot be used gather under a NULL bucket. #}
{% macro coarse(q, function, by_score=false, relation='liftsql_rows') -%}
{% set is_one_bucket = by_score and q.is_clean and (q.has_few_scores or not q.grid) %}
SELECT
    {{ sums(q, function, '0e0' if is_one_bucket else 'scored.bucket', by_score, q.lacks_ends) }}
FROM {{ relation }} AS scored
{% if q.holdout.given %}
WHERE NOT is_holdout OR bucket IS NULL
{% endif %}
GROUP BY {{ (q.keys + ['bucket'] * (not is_one_bucket) + ['score'] * by_score) | join(', ') }}
{%- endmacro %}

{# One row per score, of rows that are all usable. DuckDB groups a bare column by its dictionary, so cells come after. #}
{% macro of_few_scores(q, function) -%}
SELECT unnest(struct_update(span, bucket := cell))
FROM (
    SELECT grouped AS span, score_min AS score, {{ cell(q) }}
    FROM (
        {{ coarse(q, function, by_score=true) }}
    ) AS grouped
) AS celled
{%- endmacro %}

{% macro usable() -%}
SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL
{%- endmacro %}

{# The spans that the function must see inside. A span of one score has no inside, and a merged one no bucket. #}
{% macro opened(q, function, spans) -%}
WITH
{{ function.examine(q, spans) }}
{% set columns = leading(q.keys + compared[q.function.family]) ~ ' bucket, score_min, score_max, row_count' %}
{% set is_open = 'score_min < score_max AND bucket IS NOT NULL AND must_open' %}
{% if prunes(q, function) %}
SELECT DISTINCT
    {{ columns }},
    list(best_cutoff) FILTER (WHERE score_min = best_cutoff) OVER ({{ partition(q.keys) }}) AS best_cutoffs
FROM (SELECT *, {{ is_open }} AS is_open FROM liftsql_examined) AS flagged
WHERE is_open OR score_min = best_cutoff
QUALIFY is_open
{%- else %}
SELECT{{ ' DISTINCT' if not q.sorts_pieces }}
    {% if q.sorts_pieces %}
    row_number() OVER () AS span_id,
    run_start AS span_start,
    all_size,
    {% endif %}
    {{ columns }}
FROM liftsql_examined
WHERE {{ is_open }}
{%- endif %}
{%- endmacro %}

{% macro prunes(q, function) -%}
{{ 'yes' if q.merges_spans and function.seeks_only_optimum is defined and function.seeks_only_optimum(q) }}
{%- endmacro %}

{% set changed = (
    'source: its rows changed between two scans. '
    'If it is being written, or draws random numbers, copy it to a table first.'
) %}

{# One row, with a problem unless the fine spans add up to those that they replace. #}
{% macro add_up(q, opened, fine) -%}
{% set measures = compared[q.function.family] %}
SELECT
    CASE
        WHEN sum(side * row_count) <> 0
        {% for name in measures %}
            OR abs(sum(side * {{ name }})) - 1e-8 * sum(abs({{ measures[0] }}) + abs({{ measures[1] }})) > 0
        {% endfor %}
            THEN {{ changed | literal(q) }}
    END AS problem
FROM (
    SELECT 1 AS side, row_count, {{ measures | join(', ') }} FROM {{ opened }}
    UNION ALL
    SELECT -1 AS side, row_count, {{ measures | join(', ') }} FROM {{ fine }}
) AS both_scans
{%- endmacro %}

{#
The spans with the opened ones replaced. Where only the optimum is sought, a closed span stays closed, so those
between the opened spans and the best candidates so far merge. A merged span has no bucket.
#}
{% macro refined(q, function, spans, opened, fine) -%}
{% if prunes(q, function) %}
SELECT
    {{ leading(q.keys) }}
    CAST(NULL AS DOUBLE) AS bucket,
    min(score_min) AS score_min,
    max(score_max) AS score_max,
    sum(COLUMNS(* EXCLUDE ({{ leading(q.keys) }} bucket, score_min, score_max, is_open, marks_below, all_marks)))
FROM (
    SELECT
        kept.*,
        is_open,
        count(is_open) OVER ({{ words(partition(q.keys, 'kept'), 'ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING') }}) AS marks_below,
        count(is_open) OVER ({{ partition(q.keys, 'kept') }}) AS all_marks
    FROM {{ spans }} AS kept
    LEFT JOIN (
        SELECT {{ leading(q.keys) }} mark, bool_or(mark = score_min) AS is_open
        FROM (SELECT *, unnest(list_append(best_cutoffs, score_min)) AS mark FROM {{ opened }}) AS listed
        GROUP BY ALL
    ) AS marks ON {{ same(q.keys, 'kept', 'marks') }} AND score_min = mark
) AS marked
WHERE is_open IS NOT TRUE
GROUP BY {{ leading(q.keys) }} marks_below, CASE all_marks WHEN 0 THEN score_min END
{% else %}
SELECT kept.* FROM {{ spans }} AS kept
ANTI JOIN {{ opened }} AS opened ON {{ same(q.keys, 'kept', 'opened') }} AND kept.score_min = opened.score_min
{% endif %}
UNION ALL BY NAME
SELECT * FROM {{ fine }}
{%- endmacro %}
