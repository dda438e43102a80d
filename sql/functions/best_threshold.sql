{% import 'steps/candidates.sql' as candidates %}
{% import 'steps/optimum.sql' as optimum %}
{% from 'steps/numbers.sql' import infinity %}
{% from 'steps/rates.sql' import rate_columns %}

{% set measures, rounds, order, may_refuse = candidates.measures, optimum.rounds, [], true %}

{# Under a limit, the run of equal scores that it falls in matters as well. #}
{% macro seeks_only_optimum(q) -%}
{{ 'yes' if not optimum.is_limited(q) }}
{%- endmacro %}

{# The span that a limit falls in is opened too, to tell a run of equal scores from rows that are merely close. #}
{% macro examine(q, spans) -%}
{{ optimum.examine(q, spans, optimum.is_limited(q) and 'may_fit AND NOT does_fit') }}
{%- endmacro %}

{% macro answer(q, spans) -%}
{% set whole = partition(q.payoff_keys) %}
{% set is_limited = optimum.is_limited(q) %}
{{ optimum.optimum(q, spans, ['nobody', 'matrix', 'next']) }},
liftsql_answer AS (
    SELECT
        {{ leading(q.payoff_keys) }}
        {{ candidates.threshold_columns('score_min', candidates.priced(q, 'total_profit')) }}
        {{ rate_columns('score_min') }}
        next_score,
        {% for name in ('profit_flag_none', 'profit_flag_all') %}
        {{ candidates.priced(q, name) }} AS {{ name }},
        {% endfor %}
        {% if is_limited %}
        -- A run that would have done better, and of which a limit has room for some rows but not for all.
        CAST(max(row_count) FILTER (
            WHERE NOT does_fit AND objective > peak + slack
            AND {{ optimum.fits(q, '(row_count - 1)', '(1 - 1 / greatest(row_count, 1))') }}
        ) OVER ({{ whole }}) AS BIGINT) AS tied_rows_left_out,
        {% else %}
        CAST(NULL AS BIGINT) AS tied_rows_left_out,
        {% endif %}
        CASE
            {{ candidates.overflows('slack') }}
            {% if optimum.is_constrained(q) %}
            WHEN best_cutoff IS NULL THEN concat(
                'constraints: no threshold meets ',
                concat_ws(
                    ' and ',
                    {% for name in constraints %}
                    '{{ name }} = ' || {{ q[name] }}{{ ',' if not loop.last }}
                    {% endfor %}
                ),
                {% if q.segments %}
                ' in segment ' || nullif(concat_ws(', ', {{ q.segments | join(', ') }}), ''),
                {% endif %}
                '. Relax one of them.'
            )
            {% endif %}
        END AS problem
    FROM liftsql_optimum
    {{ 'QUALIFY' if is_limited else 'WHERE' }} score_min = coalesce(best_cutoff, {{ infinity }})
)
{%- endmacro %}
