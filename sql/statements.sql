{# The two ways to run the steps: chained in one statement, as a macro does, or a statement at a time. #}
{% import 'dialect.sql' as dialect %}
{% import 'steps/arguments.sql' as arguments %}
{% import 'steps/audit.sql' as audit %}
{% import 'steps/files.sql' as files %}
{% import 'steps/fine.sql' as splitting %}
{% import 'steps/rows.sql' as rows %}
{% import 'steps/shortcut.sql' as shortcut %}
{% import 'steps/spans.sql' as spans %}
{% from 'steps/bounds.sql' import bounds %}
{% from 'steps/result.sql' import guard, result %}

{% macro table(name, comment, meets_rows=false) -%}
-- {{ comment }}
{{ name }} AS MATERIALIZED (
    {{ dialect.small(caller()) if meets_rows else caller() }}
),
{%- endmacro %}

{% macro input_view(q) -%}
liftsql_inputs {{ dialect.inlined(q) }} (
    {{ 'SELECT * FROM ' ~ q.snapshot if q.snapshot else rows.inputs(q) }}
)
{%- endmacro %}

{# The views that a step reads: those up to `reads`. #}
{% macro views(q, function, reads) -%}
{{ input_view(q) }}
{%- if reads != 'inputs' %},
{{ rows.checked(q) }}
{%- endif %}
{%- if reads in ('prepared', 'modelled', 'rows') and function.extra_columns is defined %},
{{ rows.prepared(q, function) }}
{%- endif %}
{%- if reads in ('modelled', 'rows') %},
{{ rows.modelled(q) }}
{%- endif %}
{%- if reads == 'rows' %},
{{ rows.bucketed(q, function) }}
{%- endif %}
{%- endmacro %}

{% macro scan(q, function, step, reads) -%}
WITH
{{ views(q, function, reads) }}
{{ step }}
{%- endmacro %}

{# Scans of one model each, as the one table that a shared scan would give. #}
{% macro stacked(scans) -%}
{% for model_id, scan in scans.items() %}
SELECT {{ model_id }} AS model_id, * FROM (
{{ scan }}
) AS alone
{{ 'UNION ALL' if not loop.last }}
{% endfor %}
{%- endmacro %}

{% macro of_model(relation, model_id) -%}
(SELECT * FROM {{ relation }} WHERE model_id = {{ model_id }})
{%- endmacro %}

{% macro finish(q, function, spans) -%}
{{ function.answer(q, spans) }}
{{ result(q, function) }}
{%- endmacro %}

{% macro last(q, function, spans, reads_rows) -%}
WITH
{{ views(q, function, 'rows') ~ ',' if reads_rows }}
{{ finish(q, function, spans) }}
{%- endmacro %}

{% macro round(q, function, number, parts) -%}
{% set before, opened, fine = 'liftsql_spans_%d' % (number - 1), 'liftsql_opened_%d' % number, 'liftsql_fine_%d' % number %}
{% call table(opened, 'The spans that the answer must see inside.', meets_rows=true) %}
{{ spans.opened(q, function, before) }}
{%- endcall %}

{% call table(fine, 'Their rows again, one span for each %s.' % ('part of their width' if parts else 'score')) %}
{{ splitting.chained(q, function, opened, parts) }}
{%- endcall %}

{% call table('liftsql_spans_%d' % number, 'The spans with the opened ones replaced, provided that the sums agree.') %}
SELECT refined.*
FROM (
    {{ spans.add_up(q, opened, fine) }}
) AS added
LEFT JOIN (
    {{ spans.refined(q, function, before, opened, fine) }}
) AS refined ON TRUE
WHERE {{ guard('added.problem') }}
{%- endcall %}
{%- endmacro %}

{% macro chain(q, function) -%}
{% set rounds = function.rounds if function.examine is defined else [] %}
{% set reach = {'exact': 'all', 'sample': 'sample', '': 'head'}[q.grid] %}
{% set is_hopeful = q.is_macro and (q.payoffs or function.tries_shortcut is defined) %}
{% set last = 'liftsql_spans_%d' % rounds | length %}
WITH
{% if q.by_class and q.is_macro %}
{{ function.inputs(q) }},
{% else %}
-- One row per row of the slice: the arguments as given.
{{ input_view(q) }},
{% endif %}
{{ rows.checked(q) }},
{% if q.has_prelude %}
{% call table('liftsql_prelude', 'One row per segment: what each of its rows must know of the whole.', meets_rows=true) %}
{{ function.prelude(q) }}
{%- endcall %}

{% endif %}
{% if function.extra_columns is defined %}
{{ rows.prepared(q, function) }},
{% endif %}
{% if q.is_macro %}
{% call table('liftsql_files', 'One row: why the files cannot be read together, if so.') %}
{{ files.problem(q) }}
{%- endcall %}

{% endif %}
{% call table('liftsql_bounds', 'One row: the range that the buckets are fitted to.') %}
{% if q.is_macro %}
SELECT * FROM (
    SELECT
        *,
        coalesce(
            {{ arguments.problem(q) }},
            (SELECT problem FROM liftsql_files)
        ) AS argument_problem
    FROM (
        {{ bounds(q, reach, shortcut.usual(q) if is_hopeful else '') }}
    ) AS probed
) AS bounds
WHERE {{ guard('argument_problem') }}
{%- else %}
{{ bounds(q, reach) }}
{%- endif %}
{%- endcall %}

{{ rows.modelled(q) }},
{{ rows.bucketed(q, function) }},
{% if is_hopeful %}
{% call table('liftsql_tried', 'One span per bucket, if the call seems a simple one. A row that proves otherwise gets a huge bucket.') %}
{{ shortcut.tried(q, function) }}
{%- endcall %}

{% endif %}
{% call table('liftsql_coarse', 'One span per bucket.') %}
{{ (shortcut if is_hopeful else spans).coarse(q, function) }}
{%- endcall %}

{% call table('liftsql_audit', 'One row per segment, from a scan that runs only if some row is in doubt.') %}
{{ audit.audit(q) }}
{%- endcall %}

{% call table('liftsql_spans_0', 'The spans of the usable rows, unless the call must be refused.') %}
SELECT coarse.*
FROM (
    {{ audit.verdict(q) }}
) AS verdict
LEFT JOIN ({{ spans.usable() }}) AS coarse ON TRUE
WHERE {{ guard('verdict.problem') }}
{%- endcall %}

{% for parts in rounds %}
{{ round(q, function, loop.index, parts) }}
{% endfor %}
{% if function.wanted is defined %}
{% call table('liftsql_wanted', 'What one more scan must look for.', meets_rows=true) %}
{{ function.wanted(q, last) }}
{%- endcall %}

{% endif %}
{% if function.found is defined %}
{% call table('liftsql_found', 'What that scan finds.') %}
{{ function.found(q) }}
{%- endcall %}

{% endif %}
{{ finish(q, function, last) }}
{%- endmacro %}
