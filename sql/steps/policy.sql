{# Measuring a chosen threshold on the rows, which is what holdouts and paired intervals need. #}
{% from 'dialect.sql' import byte %}
{% from 'steps/numbers.sql' import ratio, scatter, small_sample, total, z %}

{% macro is_measured(q) -%}
{{ all_of('is_usable', any_of(negate(q.holdout.given), 'is_holdout') if q.holdout.given else true) }}
{%- endmacro %}

{# Whether rows are grouped into items: see `items`. #}
{% macro is_grouped(q) -%}
{{ 'yes' if q.payoffs | selectattr('is_constant') | list == q.payoffs | list }}
{%- endmacro %}

{# The sum over the rows of weight^`power` times the other arguments. #}
{% macro weighted(q, power) -%}
{% set weight = 'weight_power_%d' % power if q.w and power else 'item_rows' if is_grouped(q) else none %}
{{ total(weight, *varargs) }}
{%- endmacro %}

{#
The caller's rows with a flag of 1 or 0 for each of two `decisions`, and the payoff's cells. Under constant payoffs
only eight kinds of row differ, so each kind is one item; then a row may stand for several, as its `copies`.
#}
{% macro items(q, keys, decisions, copies) -%}
{% set one, other = decisions.values() %}
SELECT
    {% if is_grouped(q) %}
    {{ leading(keys) }}
    {% for name in ['outcome'] + suffixed('flag', decisions) %}
    CAST((kind >> {{ loop.index0 }}) & 1 AS DOUBLE) AS {{ name }},
    {% endfor %}
    {{ total(copies) }} AS item_rows,
    {% else %}
    *,
    CAST({{ one }} AS DOUBLE) AS flag_1,
    CAST({{ other }} AS DOUBLE) AS flag_2,
    {% endif %}
    {% for power in (1, 2, 3) if q.w %}
    {{ (total if is_grouped(q) else product)(*[q.w] * power) }} AS weight_power_{{ power }},
    {% endfor %}
    {% for cell in ('tp', 'fp', 'fn', 'tn') %}
    {{ pick('payoff_id', q.payoffs | map(attribute=cell)) }} AS {{ cell }}_value{{ ',' if not loop.last }}
    {% endfor %}
{% if is_grouped(q) %}
FROM (
    SELECT *, {{ byte(q, 'CAST(outcome > 0 AS INTEGER) + 2 * CAST(%s AS INTEGER) + 4 * CAST(%s AS INTEGER)' % (one, other)) }} AS kind
    FROM (
        {{ caller() }}
    ) AS measured
) AS sorted_out
GROUP BY {{ leading(keys) }} kind
{%- else %}
FROM (
    {{ caller() }}
) AS measured
{%- endif %}
{%- endmacro %}

{#
The items with their worth under each decision, and the first one's `edge` over the second. A jump is by how much more
an item is worth as an event than as none.
#}
{% macro valued(q, keys, decisions, with_jumps, copies=none) -%}
{% set one, other = decisions %}
FROM (
    SELECT
        *,
        {% for name in decisions if with_jumps %}
        {{ name }}_if_event - {{ name }}_if_none AS {{ name }}_jump,
        {% endfor %}
        {{ '%s_jump - %s_jump AS edge_jump,' % (one, other) if with_jumps }}
        {% for name in decisions %}
        outcome * {{ name }}_if_event + (1 - outcome) * {{ name }}_if_none AS {{ name }},
        {% endfor %}
        {{ one }} - {{ other }} AS edge
    FROM (
        SELECT
            {% for name in decisions %}
            {% set flag = 'flag_%d' % loop.index %}
            {{ flag }} * tp_value + (1 - {{ flag }}) * fn_value AS {{ name }}_if_event,
            {{ flag }} * fp_value + (1 - {{ flag }}) * tn_value AS {{ name }}_if_none,
            {% endfor %}
            *
        FROM (
            {{ items(q, keys, decisions, copies, caller=caller) }}
        ) AS items
    ) AS staked
) AS valued
{%- endmacro %}

{% macro weight_moments(q) -%}
{{ weighted(q, 0) }} AS row_count,
{{ ratio(weighted(q, 0, 'outcome'), weighted(q, 0)) }} AS event_share,
{{ weighted(q, 1) }} AS all_weight,
{{ weighted(q, 2) }} AS weight_2,
{{ weighted(q, 3) }} AS weight_3
{%- endmacro %}

{# NAME_i_j is the sum of weight^i * NAME^j. #}
{% macro moments(q, name) -%}
{% for weights, values in ((1, 1), (2, 1), (2, 2), (3, 1), (3, 2), (3, 3)) %}
{{ weighted(q, weights, *[name] * values) }} AS {{ name }}_{{ weights }}_{{ values }},
{% endfor %}
{% for side, sign, beyond in (('up', '+', '>'), ('down', '-', '<')) %}
{% set jump = '(abs(%s_jump) %s %s_jump)' % (name, sign, name) %}
{% set jumpers = weighted(q, 0, 'CAST(%s_jump %s 0 AS DOUBLE)' % (name, beyond)) %}
{{ weighted(q, 2, jump, jump) }} / 4 / greatest({{ jumpers }}, 1) AS {{ name }}_{{ side }},
{% endfor %}
{%- endmacro %}

{#
Intervals for totals. The variance is that of a ratio estimator. Like Wilson's and Poisson's score intervals,
it lets the variance move with the total, so it reaches further on the side of a few large gains. The skew is
itself uncertain, so it never shortens the other side. A sample with few events may hold none where they
matter, so half a typical event is added in each direction.
#}
{% macro with_intervals(relation, ends) -%}
SELECT
    *,
    {% for name, (low, high) in ends.items() %}
    {% set lean, reach = name ~ '_lean', name ~ '_reach' %}
    {{ name }}_1_1 + least(-{{ reach }}, {{ lean }} - sqrt({{ reach }} * {{ reach }} + {{ lean }} * {{ lean }})) AS {{ low }},
    {{ name }}_1_1 + greatest({{ reach }}, {{ lean }} + sqrt({{ reach }} * {{ reach }} + {{ lean }} * {{ lean }})) AS {{ high }},
    {% endfor %}
FROM (
    SELECT
        *,
        {% for name in ends %}
        CASE
            WHEN {{ name }}_scatter > 1e-10 * {{ name }}_2_2 THEN pow({{ z }}, 2) / 2 * {{ name }}_skew / {{ name }}_scatter
            ELSE 0
        END AS {{ name }}_lean,
        {{ z }} * sqrt({{ name }}_scatter * {{ small_sample('row_count') }}) AS {{ name }}_reach,
        {% endfor %}
    FROM (
        SELECT
            *,
            {% for name in ends %}
            {% set mean, up, down = name ~ '_mean', name ~ '_up', name ~ '_down' %}
            {{ scatter(name ~ '_2_2', name ~ '_2_1', 'weight_2', mean) }} + ({{ up }} + {{ down }}) / 2 AS {{ name }}_scatter,
            {{ name }}_3_3 - {{ mean }} * (3 * {{ name }}_3_2 - {{ mean }} * (3 * {{ name }}_3_1 - {{ mean }} * weight_3))
            + (0.5 - event_share) * (pow({{ up }}, 1.5) - pow({{ down }}, 1.5)) AS {{ name }}_skew,
            {% endfor %}
        FROM (
            SELECT *, {% for name in ends %}{{ ratio(name ~ '_1_1', 'all_weight') }} AS {{ name }}_mean, {% endfor %}FROM {{ relation }}
        ) AS centred
    ) AS shaped
) AS reached
{%- endmacro %}
