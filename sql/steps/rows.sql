{# From the source to scored rows. These CTEs are views: every scan runs them again. #}
{% import 'dialect.sql' as dialect %}
{% import 'steps/labels.sql' as labels %}
{% from 'steps/numbers.sql' import rounded, splitter %}

{# The only step that holds the user's expressions. Its aliases have a prefix, so that they capture no name. #}
{% macro inputs(q) -%}
SELECT
    {{ 'liftsql_is_csv,' if q.is_macro }}
    {% for each in q.inputs %}
    {{ each.sql }} AS {{ each.raw }}{{ ',' if not loop.last or q.function.returns_source_rows }}
    {% endfor %}
    {% if q.function.returns_source_rows %}
    {{ 'liftsql_row' if q.is_macro else dialect.whole_row(q, 'liftsql_source') ~ ' AS liftsql_row' }}
    {% endif %}
FROM {{ q.source }} AS liftsql_source
{% if q.slice %}
WHERE {{ q.slice }}
{% endif %}
{%- endmacro %}

{% macro as_number(q, input) -%}
{% set number = dialect.text_as_number(q, input.raw) if input.is_text is true else 'TRY_CAST(%s AS DOUBLE)' % input.raw %}
{{ when(input.given, number, '1e0') }}
{%- endmacro %}

{# A predicted column per unit of exposure, rounded so that division noise does not split equal rates. #}
{% macro rate(q, input) -%}
{% set by = when(any_of(input.is_float, q.exposure.is_float), splitter(16), splitter(40)) %}
{% set quotient = '(%s)' % dialect.divide(q, input.value, 'exposure_value') %}
{{ when(all_of(q.exposure.given, negate(q.predicted_is_rate.on)), rounded(quotient, by), input.value) }}
{%- endmacro %}

{# A column's total over the row's exposure. #}
{% macro amount(q, value, is_rate) -%}
{{ when(is_rate.on, product(value, q.e), value) }}
{%- endmacro %}

{% macro is_label(q) -%}
{% if q.actual.kind in ('boolean', 'integer') and not q.positive.given %}
{{ 'actual_value IS NOT NULL' if q.actual.kind == 'boolean' else q.actual.raw ~ ' BETWEEN -1 AND 1' }}
{%- else %}
abs(actual_value) - actual_value * actual_value = 0{{ '  -- it is -1, 0 or 1' if q.is_macro }}
{%- endif %}
{%- endmacro %}

{# Zero if a row's amounts are good, and else positive or NaN. Constants come first, where they cost nothing. #}
{% macro fault(q) -%}
{% for each in q.numbers | reverse if each not in q.predictions -%}
{{ ('(abs({0}) - {0})' if each.argument in ('weight', 'cost') else '0 * {0}').format(each.value) }}{{ ' + ' if not loop.last }}
{%- endfor %}
{%- endmacro %}

{# The one cheap test that every row gets. The audit looks closer at those that fail it. #}
{% macro is_usable(q) -%}
{{ is_label(q) if q.function.family == 'threshold' else dialect.is_finite(q, 'actual_value') }}
{% if fault(q) %}
AND {{ fault(q) }} = 0
{% endif %}
{% if q.e %}
AND exposure_value > 0
{% endif %}
{% for each in q.predictions %}
AND {{ dialect.is_finite(q, each.score) }}
{%- if q.compare.is_in('ratio') %} AND {{ when(q.compare.is_in('ratio'), each.value ~ ' > 0', 'TRUE') }}{% endif %}

{% endfor %}
{%- endmacro %}

{% macro checked(q) -%}
-- One row per row of the slice, with every input as a number.
liftsql_numbers {{ dialect.inlined(q) }} (
    SELECT
        *,
        {% for each in q.segment_inputs %}
        {{ each.raw }} AS {{ each.id }},
        {% endfor %}
        {% for each in q.conditions %}
        coalesce(CAST({{ each.raw }} AS BOOLEAN), FALSE) AS is_{{ each.id }},
        {% endfor %}
        {% for each in q.numbers %}
        {{ as_number(q, each) }} AS {{ each.value }},
        {% endfor %}
        {% if q.by_class %}
        {{ labels.class_key(q) }} AS label_key,
        CASE WHEN label_key IS NOT NULL THEN 0e0 END AS actual_value
        {% else %}
        {{ labels.actual_number(q) }} AS actual_value
        {% endif %}
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked {{ dialect.inlined(q) }} (
    SELECT
        *,
        {{ 'TRUE' if q.is_clean else is_usable(q) }} AS is_usable
    FROM (
        SELECT
            *,
            {% for each in q.predictions %}
            {{ rate(q, each) }} AS {{ each.score }}{{ ',' if not loop.last }}
            {% endfor %}
        FROM liftsql_numbers
    ) AS rated
)
{%- endmacro %}

{# What a function must know of a whole segment before it can score or bucket a row is its prelude. #}
{% macro prepared(q, function) -%}
liftsql_prepared {{ dialect.inlined(q) }} (
    SELECT{{ dialect.broadcast(q, 'prelude') if q.has_prelude }}
        each_row.*{{ ',' if function.extra_columns is defined }}
        {{ function.extra_columns(q) if function.extra_columns is defined }}
    FROM liftsql_checked AS each_row
    {% if q.has_prelude and q.segments %}
    LEFT JOIN liftsql_prelude AS prelude ON {{ same(q.segments, 'each_row', 'prelude') }}
    {% elif q.has_prelude %}
    CROSS JOIN liftsql_prelude AS prelude
    {% endif %}
)
{%- endmacro %}

{#
A cell is the odds of the score within [low, high], rounded to a few bits. That is fine near both ends, so it
suits rare events and saturated scores alike, and it never decreases: scores outside the range, and even an
overflow to NaN, keep their order. The range changes speed, never an answer.
#}
{% macro cell(q) -%}
{% if q.even_cells %}
{{ even_cell(q) }} AS cell
{%- else %}
{% set margin = pick('model_id', q.bounds('margin')) %}
score - {{ pick('model_id', q.bounds('low')) }} AS above,
({{ pick('model_id', q.bounds('high')) }} + {{ margin }}) - score AS below,
{% if q.is_range_exact %}
above / below AS odds,
{% else %}
{# Within the range the last term is lost in rounding, so this gives the same cells. #}
(above + abs(above)) / (below + abs(below) + {{ margin }} * 1e-18) AS odds,
{% endif %}
{# A curve's cells decide its points, so their width is fixed. #}
{{ rounded('odds', splitter(9 if q.grid == 'exact' else q.bits)) }} AS cell
{%- endif %}
{%- endmacro %}

{# Where scores spread over a known range, cells of equal width will do. DuckDB groups and joins these without hashing. #}
{% macro even_cell(q, parts=1) -%}
{{ cell_of(q.even_cells * parts, 'score', pick('scored.model_id', q.bounds('low')), pick('scored.model_id', q.bounds('high'))) }}
{%- endmacro %}

{% macro cell_of(cells, score, low, high) -%}
TRY_CAST(({{ score }} - {{ low }}) * ({{ cells }} / ({{ high }} - {{ low }})) AS INTEGER)
{%- endmacro %}

{% macro outcome(q) -%}
{% if q.by_class %}
{{ labels.is_of_class(q, pick('model_id', q.class_keys)) }}
{%- elif q.function.family == 'threshold' and not q.is_plain %}
CAST(actual_value > 0 AS DOUBLE)
{%- else %}
actual_value
{%- endif %}
{%- endmacro %}

{% macro bucket(q, function) -%}
{{ function.bucket(q) if function.bucket is defined else 'cell' if q.grid else '0e0' }}
{%- endmacro %}

{% macro modelled(q) -%}
-- One row per row and model.
liftsql_modelled {{ dialect.inlined(q) }} (
    SELECT
        *,
        {% if q.function.family == 'lift' %}
        {% set forecast = pick('model_id', q.models | map(attribute='predicted.value')) %}
        {{ amount(q, forecast, q.predicted_is_rate) }} AS forecast,
        {% endif %}
        {{ amount(q, outcome(q), q.actual_is_rate) }} AS outcome,
        {{ pick('model_id', q.scores) }} AS score
    FROM {{ q.prepared }}
    {% if q.scores | length > 1 %}
    CROSS JOIN {{ numbered('model_id', q.scores) }}
    {% endif %}
)
{%- endmacro %}

{% macro bucketed(q, function) -%}
{% set modelled = 'liftsql_modelled AS scored' ~ (' CROSS JOIN liftsql_bounds' if q.is_chained) %}
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows {{ dialect.inlined(q) }} (
    SELECT
        *,
        {{ cases((q.is_clean or 'is_usable', bucket(q, function))) }} AS bucket
    {% if q.grid %}
    FROM (
        SELECT
            *,
            {{ cell(q) }}
        FROM {{ modelled }}
    ) AS celled
    {% else %}
    FROM {{ modelled }}
    {% endif %}
)
{%- endmacro %}
