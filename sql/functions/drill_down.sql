{% import 'steps/bins.sql' as bins %}
{% import 'steps/dealing.sql' as dealing %}
{% from 'steps/spans.sql' import changed %}

{% set may_sort = true %}
{% set measures, examine, rounds, may_refuse = bins.measures, bins.examine, bins.rounds, true %}
{# Equal rows may lie on both sides. #}
{% set order = dealing.order + ['direction DESC'] %}

{# The stretches that hold the rows asked for. The low end is served first, so that no row comes twice. #}
{% macro wanted(q, spans) -%}
{% set by_end = negate(q.only_bin.given) %}
{% set k = when(q.descending.on, 'bin_count + 1 - %s' % q.only_bin, q.only_bin) %}
WITH
{{ bins.placed(q, spans) }},
liftsql_asked AS (
    SELECT
        placed.*,
        direction,
        {{ when(by_end, 'least(%s, all_rows - CASE direction WHEN 1 THEN 0 ELSE %s END)' % (q.per_side, q.per_side), 'all_rows') }} AS quota
    FROM liftsql_placed AS placed
    CROSS JOIN (VALUES (1), (-1)) AS directions (direction)
    WHERE {{ when(
        by_end,
        'CASE direction WHEN 1 THEN rows_through - row_count ELSE all_rows - rows_through END < quota',
        'direction = 1 AND %s BETWEEN first_bin AND last_bin' % k,
    ) }}
)
{{ dealing.stretches(q, 'liftsql_asked') }}
{%- endmacro %}

{% macro rates(q) -%}
{{ 'forecast / ' ~ q.e if q.e else 'forecast' }} AS predicted_per_exposure,
{{ 'outcome / ' ~ q.e if q.e else 'outcome' }} AS actual_per_exposure
{%- endmacro %}

{% macro found(q) -%}
{% set located = dealing.located(q, rates(q), 'INNER') %}
{% if q.only_bin.given is true %}
{{ located }}
{%- else %}
SELECT * FROM (
    SELECT
        *,
        row_number() OVER (
            {{ partition(q.keys + ['direction']) }} ORDER BY direction * row_score ASC, direction * row_hash ASC
        ) AS place
    FROM (
        {{ located }}
    ) AS located
) AS counted
{# Against a constant, both engines keep the first few of each partition instead of sorting it. #}
WHERE place <= quota AND {{ any_of(q.only_bin.given, 'place <= %s' % q.per_side) }}
{%- endif %}
{%- endmacro %}

{% macro answer(q, spans) -%}
{% set is_low = 'place <= %s' % q.per_side if q.sorts_rows else 'direction = 1' %}
{% set at_ends = '' if q.only_bin.given else 'is_usable AND (%s OR place > all_rows - %s)' % (is_low, q.per_side) %}
{{ dealing.dealt_by_sort(q, rates(q), at_ends) if q.sorts_rows else dealing.dealt(q, 'liftsql_found') }},
liftsql_answer AS (
    SELECT
        *,
        {{ bins.bin_label(q, 'k') }} AS bin,
        {{ when(q.only_bin.given, 'CAST(NULL AS VARCHAR)', when(is_low, "'low'", "'high'")) }} AS side,
        {% if q.sorts_rows %}
        NULL AS problem
        {% else %}
        CASE
            WHEN (SELECT count(*) FROM liftsql_found) <> (
                SELECT sum(expected) FROM (
                    SELECT least(sum(stretch_rows), any_value(quota)) AS expected
                    FROM liftsql_wanted
                    GROUP BY {{ leading(q.keys) }} direction
                ) AS sides
            ) THEN {{ changed | literal(q) }}
        END AS problem
        {% endif %}
    FROM liftsql_dealt
    WHERE {{ when_given(q.only_bin, 'bin = %s' % q.only_bin) | sql }}
)
{%- endmacro %}
