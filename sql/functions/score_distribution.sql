{# The bands are the buckets, so no span is opened. #}
{% import 'dialect.sql' as dialect %}
{% from 'steps/candidates.sql' import counts %}

{% set measures, order = counts, ['bin'] %}

{% macro grid(q) %}{% endmacro %}

{# Its columns are named by score, not by position, since a later scan may read one model alone. #}
{% macro prelude(q) -%}
SELECT
    {{ leading(q.segments) }}
    {% for score in q.scores %}
    min({{ score }}) / 2 AS origin_of_{{ score }},
    coalesce(nullif(max({{ score }}) / 2 - min({{ score }}) / 2, 0), 1) AS width_of_{{ score }}{{ ',' if not loop.last }}
    {% endfor %}
FROM liftsql_checked
WHERE is_usable
{{ group_by(q.segments) }}
{%- endmacro %}

{% macro extra_columns(q) -%}
{% for score in q.scores %}
origin_of_{{ score }} AS origin_{{ loop.index }},
width_of_{{ score }} AS width_{{ loop.index }}{{ ',' if not loop.last }}
{% endfor %}
{%- endmacro %}

{# Halves cannot overflow. A score within rounding error of a band's start is in that band. #}
{% macro bucket(q) -%}
{% set origin, width = pick('model_id', suffixed('origin', q.scores)), pick('model_id', suffixed('width', q.scores)) %}
{% set band = 'floor((score / 2 - %s) / %s * %s + 1e-10)' % (origin, width, q.bins) %}
{{ dialect.byte(q, band) if q.bins.value and q.bins.value < 250 else 'TRY_CAST(%s AS INTEGER)' % band }}
{%- endmacro %}

{% macro answer(q, spans) -%}
-- One row per band, empty ones too. A constant score has one.
liftsql_bands AS (
    SELECT *, unnest(generate_series(1, band_count)) AS bin
    FROM (
        SELECT
            {{ leading(q.keys) }}
            min(score_min) AS lowest,
            max(score_max) AS highest,
            CAST(CASE WHEN lowest < highest THEN {{ q.bins }} ELSE 1 END AS BIGINT) AS band_count
        FROM {{ spans }}
        {{ group_by(q.keys) }}
    ) AS ranges
),
liftsql_answer AS (
    SELECT
        {{ leading(q.keys, 'band') }}
        bin,
        {% for name, k in (('score_low', '(bin - 1)'), ('score_high', 'bin')) %}
        any_value(lowest * (1 - {{ k }} * 1e0 / band_count) + highest * ({{ k }} * 1e0 / band_count)) AS {{ name }},
        {% endfor %}
        CAST(coalesce(sum(row_count), 0) AS BIGINT) AS row_count,
        coalesce(sum(positives), 0) AS positive_weight,
        coalesce(sum(negatives), 0) AS negative_weight
    FROM liftsql_bands AS band
    -- The highest score closes the last band.
    LEFT JOIN {{ spans }} AS filled ON {{ same(q.keys, 'band', 'filled') }} AND bin = least(bucket + 1, {{ q.bins }})
    GROUP BY ALL
)
{%- endmacro %}
