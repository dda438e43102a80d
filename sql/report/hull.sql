{#
The convex hull of the ROC points (fp, tp), by quickhull. A constant payoff is linear in them, so its optimum
is a vertex: of the upper side if events are worth flagging, else of the lower. Under a capacity it is a vertex
of the hull of the candidates that fit. Both coordinates grow with the rows flagged, so a point's `place` in
that order tells which edge it faces.
#}
{% from 'steps/optimum.sql' import is_limited %}

{# Twice the area of the triangle that (x, y) makes with the edge; positive outside the hull. #}
{% macro height(x, y, head='head', tail='tail') -%}
side * (({{ tail }}.x - {{ head }}.x) * ({{ y }} - {{ head }}.y) - ({{ tail }}.y - {{ head }}.y) * ({{ x }} - {{ head }}.x))
{%- endmacro %}

{# Needs liftsql_points: the candidates, with `within_capacity`. Gives liftsql_vertices and liftsql_edges. #}
{% macro hull(q) -%}
{% set chain = q.keys + ['is_limited', 'side'] %}
-- One row per candidate, for each side of each hull that it may be on. Rows of zero weight only repeat a point.
liftsql_sided AS (
    SELECT {{ leading(chain) }} {'place': rows_through, 'x': fp, 'y': tp} AS point
    FROM liftsql_points
    CROSS JOIN (VALUES (1), (-1)) AS sides (side)
    CROSS JOIN (VALUES (FALSE){{ ', (TRUE)' if is_limited(q) }}) AS scopes (is_limited)
    WHERE (within_capacity OR NOT is_limited) AND (positives + negatives > 0 OR rows_through = 0)
),
-- One row per side.
liftsql_chords AS (
    SELECT
        {{ leading(chain) }}
        arg_min(point, point.place) AS head,
        arg_max(point, point.place) AS tail
    FROM liftsql_sided
    {{ group_by(chain) }}
),
-- One row per vertex. In each round the point furthest outside an edge splits it, and those now inside drop out.
liftsql_vertices AS MATERIALIZED (
    WITH RECURSIVE liftsql_outside AS (
        SELECT {{ leading(chain) }} point, head, tail, point.place IN (head.place, tail.place) AS is_vertex
        FROM (
            SELECT sided.*, head, tail
            FROM liftsql_sided AS sided
            INNER JOIN liftsql_chords AS chords ON {{ same(chain, 'sided', 'chords') }}
        ) AS faced
        WHERE is_vertex OR {{ height('point.x', 'point.y') }} > 0
        UNION ALL
        SELECT {{ leading(chain) }} point, new_head, new_tail, is_apex
        FROM (
            SELECT
                outside.*,
                CASE WHEN point.place > apex.place THEN apex ELSE head END AS new_head,
                CASE WHEN point.place < apex.place THEN apex ELSE tail END AS new_tail,
                point.place = apex.place AS is_apex
            FROM liftsql_outside AS outside
            INNER JOIN (
                SELECT
                    {{ leading(chain) }}
                    head.place AS edge,
                    arg_max(point, ({{ height('point.x', 'point.y') }}, -point.place)) AS apex
                FROM liftsql_outside
                WHERE NOT is_vertex
                GROUP BY ALL
            ) AS apexes ON {{ same(chain, 'outside', 'apexes') }} AND outside.head.place = apexes.edge
            WHERE NOT is_vertex
        ) AS split
        WHERE is_apex OR {{ height('point.x', 'point.y', 'new_head', 'new_tail') }} > 0
    )
    SELECT {{ leading(chain) }} point FROM liftsql_outside WHERE is_vertex
),
-- One row per edge.
liftsql_edges AS (
    SELECT {{ leading(chain) }} point AS head, lead(point) OVER ({{ partition(chain) }} ORDER BY point.place ASC) AS tail
    FROM liftsql_vertices
)
{%- endmacro %}
