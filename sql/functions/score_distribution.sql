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
    min({{ score }}) AS min_of_{{ score }},
    max({{ score }}) AS max_of_{{ score }},
    min_of_{{ score }} / 2 AS origin_of_{{ score }},
    coalesce(nullif(max_of_{{ score }} / 2 - origin_of_{{ score }}, 0), 1) AS width_of_{{ score }},
    {% endfor %}
    count(*) AS prelude_rows
FROM liftsql_checked
WHERE is_usable
{{ group_by(q.segments) }}
{%- endmacro %}

{# The column of the prelude with a model's 'min' or 'max'. The spans need no ends then, which are a fifth of their cost. #}
{% macro score_end(q, end) -%}
{% set columns = [] %}
{% for score in q.scores %}
{% do columns.append('%s_of_%s' % (end, score)) %}
{% endfor %}
{{ pick('model_id', columns) }}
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
{% set band = 'floor((score * 0.5e0 - %s) / %s * %s + 1e-10)' % (origin, width, q.bins) %}
{{ dialect.byte(q, band) if q.bins.value and q.bins.value < 250 else 'TRY_CAST(%s AS INTEGER)' % band }}
{%- endmacro %}

{% macro answer(q, spans) -%}
-- One row per band, empty ones too. A constant score has one.
liftsql_bands AS (
    SELECT *, unnest(generate_series(1, band_count)) AS bin
    FROM (
        SELECT
            {{ leading(q.keys) }}
            {{ score_end(q, 'min') }} AS lowest,
            {{ score_end(q, 'max') }} AS highest,
            CAST(CASE WHEN lowest < highest THEN {{ q.bins }} ELSE 1 END AS BIGINT) AS band_count
        FROM liftsql_prelude
        {{ 'CROSS JOIN ' ~ numbered('model_id', q.scores) if q.model_keys }}
    ) AS ranges
),
liftsql_answer AS (
    SELECT
        {{ leading(q.keys, 'band') }}
        bin,
        {% for name, k in (('score_low', '(bin - 1)'), ('score_high', 'bin')) %}
        lowest * (1 - {{ k }} * 1e0 / band_count) + highest * ({{ k }} * 1e0 / band_count) AS {{ name }},
        {% endfor %}
        CAST({{ both('row_count') }} AS BIGINT) AS row_count,
        {{ both('positives') }} AS positive_weight,
        {{ both('negatives') }} AS negative_weight
    FROM liftsql_bands AS band
    LEFT JOIN {{ spans }} AS inside ON {{ same(q.keys, 'band', 'inside') }} AND bin = inside.bucket + 1
    -- The highest score closes the last band.
    LEFT JOIN (SELECT * FROM {{ spans }} WHERE bucket = {{ q.bins }}) AS closing
        ON {{ same(q.keys, 'band', 'closing') }} AND bin = closing.bucket
)
{%- endmacro %}

{% macro both(measure) -%}
coalesce(inside.{{ measure }}, 0) + coalesce(closing.{{ measure }}, 0)
{%- endmacro %}
