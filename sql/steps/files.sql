{# What must be known of a source's files before their rows can be trusted. #}

{# Where the decimals of several files need over 38 digits together, DuckDB drops those after the point. One row each. #}
{% macro rounded_decimals(files) -%}
SELECT
    column_name,
    concat(
        'source: column "', column_name, '" has ', scale, ' decimals in ', file_name,
        ', but beside the other files it would be rounded to ', kept, '. Store it with one type in all files, such as DOUBLE.'
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, '^DECIMAL[(]38, ?([0-9]+)[)]$', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet({{ files }}, union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema({{ files }})
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL
{%- endmacro %}

{#
One row: whether every row group keeps these `columns` in a small dictionary. That bounds their distinct values, which no
sample can: a writer gives up a dictionary only once it is large.
#}
{% macro has_few_values(files, columns, most_bytes_each, most_bytes) -%}
SELECT
    count(DISTINCT lower(path_in_schema)) = len(list_distinct({{ columns }}))
    AND bool_and(coalesce(dictionary_page_offset > 0 AND bytes BETWEEN 1 AND {{ most_bytes_each }}, FALSE))
    AND sum(bytes) <= {{ most_bytes }} AS has_few_values
FROM (SELECT *, data_page_offset - dictionary_page_offset AS bytes FROM parquet_metadata({{ files }})) AS chunks
WHERE list_contains({{ columns }}, lower(path_in_schema))
{%- endmacro %}

{# Databases write TSV with no quoting, so two stray quotes would make one value of all the rows between them. #}
{% macro holds_no_rows() -%}
WHERE CASE
    WHEN typeof(COLUMNS(*)) <> 'VARCHAR' THEN TRUE
    WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
        THEN error('source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''' if so.')
    ELSE TRUE
END
{%- endmacro %}

{# Only within `query` can a macro read `source` as text, since it may be a bare name. #}
{% macro matches(ending) -%}
regexp_matches(CAST(source AS VARCHAR), '(?i){{ ending }}$')
{%- endmacro %}

{% set is_parquet_glob = matches('[*?[].*[.]parquet') %}
{% set quoted_source = "replace(CAST(source AS VARCHAR), '''', '''''')" %}

{# One row: what is wrong with a macro's files, or NULL. It cannot tell which columns the call reads. #}
{% macro problem(q) -%}
SELECT min(problem) AS problem FROM query(CASE
    WHEN {{ is_parquet_glob }} THEN format({{ rounded_decimals("'{0}'") | literal(q) }}, {{ quoted_source }})
    ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
END)
{%- endmacro %}
