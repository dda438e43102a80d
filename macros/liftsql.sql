-- liftsql: exact profit curves and lift charts as DuckDB macros. MIT licence.
-- Generated from the templates in sql/ by `make macros`; edit those, not this.
--
--     .read liftsql.sql
--     FROM lift_table('scored.parquet', defaulted, score, bins := 20);
--     FROM best_threshold('loans', status = 'bad', score, payoff := payoff(tp := 8, fp := -3));
--
-- The macros are TEMP, so they change no database. Names that start with liftsql_ are reserved.

-- payoff: What each outcome is worth. A cell may be a column or an expression; one that is left out is 0.
CREATE OR REPLACE TEMP MACRO payoff(tp := 0, fp := 0, fn := 0, tn := 0) AS
{ 'tp': tp, 'fp': fp, 'fn': fn, 'tn': tn };

-- saved_payoff: The payoff of this name in the table payoff_matrices.
CREATE OR REPLACE TEMP MACRO saved_payoff(payoff_name, payoff_table := 'payoff_matrices') AS (
    WITH liftsql_asked AS (SELECT CAST(payoff_name AS VARCHAR) AS asked)
    SELECT
        CASE
            WHEN count(DISTINCT [saved.tp, saved.fp, saved.fn, saved.tn]) FILTER (WHERE saved.name = liftsql_asked.asked) > 1
                THEN error('payoff: several are saved as "' || any_value(liftsql_asked.asked) || '". Keep one.')
            WHEN bool_or(saved.name = liftsql_asked.asked AND saved.tp + saved.fp + saved.fn + saved.tn IS NULL)
                THEN error('payoff: "' || any_value(liftsql_asked.asked) || '" has a NULL cell. Give it a number.')
            WHEN bool_or(saved.name = liftsql_asked.asked)
                THEN any_value({ 'tp': saved.tp, 'fp': saved.fp, 'fn': saved.fn, 'tn': saved.tn })
                FILTER (WHERE saved.name = liftsql_asked.asked)
            ELSE error(concat(
                'payoff: none is saved as "', any_value(liftsql_asked.asked), '". Saved payoffs: ',
                coalesce(string_agg('"' || saved.name || '"', ', ' ORDER BY saved.name ASC), 'none'), '.'
            ))
        END AS cells
    FROM liftsql_asked
    LEFT JOIN query_table(payoff_table) AS saved ON TRUE
);

-- lift_table: Actual against predicted, in bins of ascending score.
CREATE OR REPLACE TEMP MACRO lift_table(
    source,
    actual,
    predicted,
    bins := 10,
    exposure := NULL,
    binning := 'rows',
    ties := 'share',
    descending := FALSE,
    predicted_is_rate := FALSE,
    actual_is_rate := FALSE,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL,
    intervals := FALSE
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        exposure AS liftsql_exposure,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        CASE
            WHEN typeof(liftsql_exposure) <> '"NULL"' THEN TRY_CAST(liftsql_exposure AS DOUBLE)
            ELSE 1e0
        END AS exposure_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            CASE
                WHEN typeof(liftsql_exposure) <> '"NULL"' AND NOT predicted_is_rate
                    THEN (predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - ((predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - (predicted_1_value / exposure_value))
                ELSE predicted_1_value
            END AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (NOT isnan(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) = floor(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) >= 1
                    AND TRY_CAST(bins AS DOUBLE) <= 10000) IS NOT TRUE
                        THEN 'bins: must be a whole number from 1 to 10,000, not ' || coalesce(CAST(bins AS VARCHAR), 'NULL') || '.'
                    WHEN (binning IN ('rows', 'quantile', 'exposure', 'weight')) IS NOT TRUE
                        THEN 'binning: must be one of rows, quantile, exposure, weight, not ' || coalesce(CAST(binning AS VARCHAR), 'NULL') || '.'
                    WHEN (ties IN ('share', 'keep')) IS NOT TRUE
                        THEN 'ties: must be one of share, keep, not ' || coalesce(CAST(ties AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(descending AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'descending: must be true or false, not ' || coalesce(CAST(descending AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(predicted_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'predicted_is_rate: must be true or false, not ' || coalesce(CAST(predicted_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(actual_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'actual_is_rate: must be true or false, not ' || coalesce(CAST(actual_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(intervals AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'intervals: must be true or false, not ' || coalesce(CAST(intervals AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                NOT bool_or((typeof(liftsql_segment_1) <> '"NULL"' OR typeof(liftsql_exposure) <> '"NULL"'))
                AS is_usual,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_checked USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END AS forecast,
        CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket, if the call seems a simple one. A row that proves otherwise gets a huge bucket.
liftsql_tried AS MATERIALIZED (
    SELECT
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(weight_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        CAST(NULL AS DOUBLE) AS total_exposure,
        sum(weight_value * score) AS total_predicted,
        CASE WHEN intervals THEN sum(weight_value * weight_value) ELSE 0e0 END AS squared_weight,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_cross,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * outcome) ELSE 0e0 END AS squared_actual,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_events,
        CASE WHEN intervals THEN sum(weight_value * weight_value) ELSE 0e0 END AS squared_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT
            * EXCLUDE (outcome, bucket),
            actual_value AS outcome,
            cell + 1e308 * (1e308 * (
                (abs(weight_value) - weight_value) + 0 * exposure_value
                + 0 * actual_value
            )) AS bucket
        FROM liftsql_rows
        WHERE is_usual
    ) AS scored
    GROUP BY bucket
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    WITH liftsql_trial AS MATERIALIZED (SELECT max(bucket) < 1e290 AS has_held FROM liftsql_tried)
    SELECT
        tried.*,
        NULL AS segment_1
    FROM liftsql_tried AS tried
    CROSS JOIN liftsql_bounds
    WHERE (SELECT has_held FROM liftsql_trial)
    UNION ALL BY NAME
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        sum(weight_value * forecast) AS total_predicted,
        CASE
            WHEN intervals THEN sum(weight_value * weight_value * exposure_value * exposure_value)
            ELSE 0e0
        END AS squared_weight,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * exposure_value) ELSE 0e0 END AS squared_cross,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * outcome) ELSE 0e0 END AS squared_actual,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_events,
        CASE WHEN intervals THEN sum(weight_value * weight_value * exposure_value) ELSE 0e0 END AS squared_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (SELECT * FROM liftsql_rows WHERE (SELECT has_held IS NOT TRUE FROM liftsql_trial)) AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        sum(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value) FILTER (WHERE is_skipped AND isfinite(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value)) AS actual_skipped_1,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE actual_value IS NULL AND lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))) <> ''
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_exposure AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_exposure
                END IS NOT NULL
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(exposure_value) = CAST('inf' AS DOUBLE)
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value < 0
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is negative'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
                WHEN exposure_value > 0
                AND isfinite(exposure_value)
                AND isfinite(predicted_1_value)
                AND NOT (isfinite(predicted_1_score) OR isinf(predicted_1_score))
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is too large for its exposure'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR positive IS NOT NULL AND sum(total_actual) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per span, with the stretch that it covers.
        liftsql_positioned AS (
            SELECT
                *,
                CAST(bins AS DOUBLE) AS bin_count,
                floor(all_size / bin_count) AS small_size,
                all_size - small_size * bin_count AS large_bins,
                CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
            FROM (
                SELECT
                    *,
                    sum(row_count) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
                    sum(row_count) OVER (PARTITION BY segment_1) AS all_rows,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
                    run_end - CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END AS run_start,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1) AS all_size
                FROM liftsql_spans_0
            ) AS summed
        ),
        liftsql_examined AS (
            SELECT
                *,
                greatest(CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_start - nudge) / (small_size + 1), ((run_start - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_start - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_start - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END, 1)
                < CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_end - nudge) / (small_size + 1), ((run_end - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_end - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_end - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END AS must_open
            FROM liftsql_positioned
        )
        SELECT DISTINCT
            segment_1, total_weight, total_actual, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        sum(weight_value * forecast) AS total_predicted,
        CASE
            WHEN intervals THEN sum(weight_value * weight_value * exposure_value * exposure_value)
            ELSE 0e0
        END AS squared_weight,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * exposure_value) ELSE 0e0 END AS squared_cross,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * outcome) ELSE 0e0 END AS squared_actual,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_events,
        CASE WHEN intervals THEN sum(weight_value * weight_value * exposure_value) ELSE 0e0 END AS squared_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * total_weight)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    OR abs(sum(side * total_actual)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, total_weight, total_actual FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, total_weight, total_actual FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- What one more scan must look for.
liftsql_wanted AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        SELECT 1 AS is_wanted
        FROM liftsql_spans_1
        GROUP BY segment_1
        HAVING (intervals OR abs(sum(total_predicted) - sum(total_actual)) > 0.05 * abs(sum(total_actual)))
        LIMIT 1
    ) AS liftsql_few
),
-- What that scan finds.
liftsql_found AS MATERIALIZED (
    SELECT
        segment_1,
        count(*) AS rows_found,
        max(abs(outcome - floor(outcome + 0.5e0))) AS fraction,
        bool_or(typeof(liftsql_exposure) <> '"NULL"') AS has_exposure,
        min(outcome) AS lowest_actual,
        max(outcome) AS highest_actual,
        sum(outcome) AS plain_actual,
        sum(outcome * outcome) AS plain_squares,
        sum((outcome - forecast) * (outcome - forecast)) AS plain_misses,
        sum(weight_value * weight_value * forecast) AS poisson_variance,
        sum(weight_value * weight_value * (outcome - forecast) * exposure_value) AS miss_cross,
        sum(weight_value * weight_value * exposure_value * exposure_value) AS weight_squares,
        sum(weight_value * forecast * exposure_value) AS predicted_if_rate,
        sum(weight_value * weight_value * (outcome - forecast) * (outcome - forecast)) AS miss_squares,
        sum(weight_value * weight_value * forecast * forecast) AS forecast_squares
    FROM liftsql_rows
    WHERE is_usable AND EXISTS (SELECT 1 FROM liftsql_wanted)
    GROUP BY segment_1
),
-- One row per span, with the stretch that it covers.
liftsql_positioned AS (
    SELECT
        *,
        CAST(bins AS DOUBLE) AS bin_count,
        floor(all_size / bin_count) AS small_size,
        all_size - small_size * bin_count AS large_bins,
        CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
    FROM (
        SELECT
            *,
            sum(row_count) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
            sum(row_count) OVER (PARTITION BY segment_1) AS all_rows,
            sum(CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
            run_end - CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END AS run_start,
            sum(CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END) OVER (PARTITION BY segment_1) AS all_size
        FROM liftsql_spans_1
    ) AS summed
),
-- One row per span, with the bins that it reaches. Only a span of one score can reach several.
liftsql_placed AS (
    SELECT
        *,
        CASE WHEN ties = 'keep' THEN (run_start + run_end) / 2 ELSE run_end END AS anchor,
        CASE
            WHEN binning = 'rows'
                THEN ceil(greatest((anchor - nudge) / (small_size + 1), ((anchor - nudge) - large_bins) / nullif(small_size, 0)))
            ELSE least(greatest(ceil(CASE
                WHEN binning = 'quantile' THEN (ceil(anchor - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                ELSE (anchor - nudge) * bin_count / nullif(all_size, 0)
            END), 1), bin_count)
        END AS last_bin,
        CASE
            WHEN ties = 'keep' THEN last_bin
            ELSE least(CASE
                WHEN binning = 'rows'
                    THEN ceil(greatest((run_start + nudge) / (small_size + 1), ((run_start + nudge) - large_bins) / nullif(small_size, 0)))
                ELSE least(greatest(ceil(CASE
                    WHEN binning = 'quantile' THEN (ceil(run_start + nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                    ELSE (run_start + nudge) * bin_count / nullif(all_size, 0)
                END), 1), bin_count)
            END, last_bin)
        END AS first_bin
    FROM liftsql_positioned
),
-- One row per stretch of spans that reach the same bins.
liftsql_stretches AS (
    SELECT
        segment_1,
        first_bin,
        last_bin,
        min(score_min) AS score_min,
        max(score_max) AS score_max,
        min(run_start) AS run_start,
        max(run_end) AS run_end,
        any_value(COLUMNS(['all_size', 'bin_count', 'small_size', 'large_bins', 'nudge'])),
        sum(COLUMNS('^(row_count|total_.*|squared_.*)$'))
    FROM liftsql_placed
    GROUP BY segment_1, first_bin, last_bin
),
-- One row per stretch and bin: `overlap` of the stretch's `extent` falls in the bin.
liftsql_parts AS (
    SELECT
        *,
        CASE WHEN k < last_bin THEN CASE
            WHEN binning = 'rows' THEN k * small_size + least(k, large_bins)
            WHEN binning = 'quantile' THEN floor(k * (all_size - 1) / bin_count) + 1
            ELSE k * all_size / bin_count
        END ELSE run_end END AS part_end,
        CASE WHEN k > first_bin THEN CASE
            WHEN binning = 'rows' THEN (k - 1) * small_size + least((k - 1), large_bins)
            WHEN binning = 'quantile' THEN floor((k - 1) * (all_size - 1) / bin_count) + 1
            ELSE (k - 1) * all_size / bin_count
        END ELSE run_start END AS part_start,
        CASE WHEN first_bin < last_bin THEN part_end - part_start ELSE 1 END AS overlap,
        CASE WHEN first_bin < last_bin THEN run_end - run_start ELSE 1 END AS extent
    FROM (
        SELECT *, unnest(generate_series(CAST(first_bin AS BIGINT), CAST(last_bin AS BIGINT))) AS k
        FROM liftsql_stretches
    ) AS reached
),
-- One row per bin that holds anything.
liftsql_bins AS (
    SELECT
        segment_1,
        k,
        any_value(CAST(CASE WHEN descending THEN bin_count + 1 - k ELSE k END AS BIGINT)) AS bin,
        min(score_min) AS score_min,
        max(score_max) AS score_max,
        sum(COLUMNS('^(row_count|total_.*|squared_.*)$') * overlap / extent)
    FROM liftsql_parts
    WHERE overlap > 0
    GROUP BY segment_1, k
),
liftsql_overall AS (
    SELECT
        segment_1,
        sum(total_predicted) AS all_predicted,
        min(score_min) AS lowest_forecast,
        max(score_max) AS highest_forecast,
        (sum(squared_actual)) / nullif(sum(total_actual), 0) AS typical_cost,
        sum(row_count) AS all_rows,
        sum(total_weight) AS all_weight,
        sum(total_actual) AS all_actual
    FROM liftsql_spans_1
    GROUP BY segment_1
),
liftsql_judged AS (
    SELECT
        overall.*,
        all_predicted / nullif(all_actual, 0) - 1 AS bias,
        (all_actual - all_predicted) / nullif(all_weight, 0) AS mean_miss,
        1.959963984540054e0 * sqrt(CASE
            WHEN target_kind = 'binary' AND lowest_forecast >= 0 AND highest_forecast <= 1
                THEN abs(poisson_variance - forecast_squares)
            WHEN target_kind = 'count' AND lowest_forecast >= 0 THEN poisson_variance
            ELSE abs(miss_squares - 2 * mean_miss * miss_cross + mean_miss * mean_miss * weight_squares) * CASE WHEN all_rows > 1 THEN all_rows / (all_rows - 1) END
        END) AS sampling_error,
        coalesce(abs(all_predicted - all_actual) > 0.05 * abs(all_actual) AND abs(all_predicted - all_actual) > sampling_error, FALSE) AS is_biased,
        is_biased AND NOT predicted_is_rate
        AND NOT (abs(predicted_if_rate - all_actual) > 0.05 * abs(all_actual) AND abs(predicted_if_rate - all_actual) > sampling_error) AS looks_like_rate,
        target_kind,
        CASE WHEN rows_found > 0 AND rows_found <> all_rows THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.' END AS problem
    FROM liftsql_overall AS overall
    LEFT JOIN (
        SELECT
            *,
            -- Whole amounts are not counts: they scatter far more than Poisson's law allows.
            CASE
                WHEN bool_and(fraction = 0 AND lowest_actual >= 0 AND highest_actual <= 1 AND NOT has_exposure) OVER ()
                    THEN 'binary'
                WHEN
                    -- A rate times its exposure is whole only up to rounding.
                    bool_and(fraction < 1e-4 AND lowest_actual >= 0 AND highest_actual < 100.5) OVER ()
                    AND 2 * sum(plain_actual) OVER () >= least(
                        sum(plain_misses) OVER (),
                        sum(plain_squares) OVER () - pow(sum(plain_actual) OVER (), 2) / sum(rows_found) OVER ()
                    )
                    THEN 'count'
                WHEN min(lowest_actual) OVER () = 0 THEN 'cost'
                ELSE 'amount'
            END AS target_kind
        FROM liftsql_found
    ) AS found ON overall.segment_1 IS NOT DISTINCT FROM found.segment_1
),
liftsql_cumulated AS (
    SELECT
        binned.*,
        judged.* EXCLUDE (segment_1),
        sum(total_actual) OVER downward AS actual_from_top,
        sum(total_weight) OVER downward AS weight_from_top
    FROM liftsql_bins AS binned
    INNER JOIN liftsql_judged AS judged ON binned.segment_1 IS NOT DISTINCT FROM judged.segment_1
    WINDOW downward AS (PARTITION BY binned.segment_1 ORDER BY k DESC ROWS UNBOUNDED PRECEDING)
),
liftsql_answer AS (
    SELECT
        *,
        total_weight / nullif(all_weight, 0) AS weight_share,
        (mean_actual * all_weight) / nullif(all_actual, 0) AS lift,
        actual_from_top / nullif(all_actual, 0) AS cumulative_gain,
        (cumulative_gain * all_weight) / nullif(weight_from_top, 0) AS cumulative_lift
    FROM (
        SELECT
            *,
            CASE WHEN mean_actual = 0 AND target_kind <> 'amount' THEN 0 ELSE (mean_actual + grain / 2 - reach) / shrink END AS actual_low,
            CASE WHEN mean_actual = 1 AND target_kind = 'binary' THEN 1 ELSE (mean_actual + grain / 2 + reach) / shrink END AS actual_high
        FROM (
            SELECT
                *,
                CASE target_kind WHEN 'binary' THEN 1 + grain ELSE 1 END AS shrink,
                CASE target_kind
                    WHEN 'binary' THEN sqrt(abs(grain * mean_actual * (1 - mean_actual) + grain * grain / 4))
                    WHEN 'amount' THEN 1.959963984540054e0 * sqrt(variance) / nullif(total_weight, 0)
                    ELSE sqrt(abs(grain * mean_actual + grain * grain / 4))
                END AS reach
            FROM (
                SELECT
                    *,
                    least(typical_weight, 2 * squared_events / nullif(total_actual, 0)) AS event_weight_added,
                    (squared_events + pow(event_weight_added, 2)) / nullif(total_actual + event_weight_added, 0) AS event_weight,
                    least(typical_cost, 2 * variance / nullif(total_actual, 0)) AS event_cost_added,
                    (variance + pow(event_cost_added, 2)) / nullif(total_actual + event_cost_added, 0) AS event_cost,
                    pow(1.959963984540054e0, 2) / nullif(total_weight, 0) * CASE target_kind
                        WHEN 'binary' THEN (1 - mean_actual) * event_weight + mean_actual * other_weight
                        WHEN 'count' THEN event_weight
                        WHEN 'cost' THEN event_cost
                        ELSE 0
                    END AS grain
                FROM (
                    SELECT
                        *,
                        squared_exposure / nullif(total_weight, 0) AS typical_weight,
                        CASE
                            WHEN mean_actual < 1 - 1e-12 THEN (squared_exposure - squared_events) / (total_weight - total_actual)
                            ELSE typical_weight
                        END AS other_weight,
                        abs(squared_actual - 2 * mean_actual * squared_cross + mean_actual * mean_actual * squared_weight)
                        * CASE WHEN row_count > 1 THEN row_count / (row_count - 1) END AS variance
                    FROM (
                        SELECT
                            *,
                            total_predicted / nullif(total_weight, 0) AS mean_predicted,
                            total_actual / nullif(total_weight, 0) AS mean_actual
                        FROM liftsql_cumulated
                    ) AS averaged
                ) AS spread
            ) AS grained
        ) AS reached
    ) AS measured
)
SELECT
    answer."bin" AS "bin",
    answer."row_count" AS "row_count",
    answer."total_weight" AS "total_weight",
    answer."weight_share" AS "weight_share",
    answer."score_min" AS "score_min",
    answer."score_max" AS "score_max",
    answer."mean_predicted" AS "mean_predicted",
    answer."mean_actual" AS "mean_actual",
    answer."total_predicted" AS "total_predicted",
    answer."total_actual" AS "total_actual",
    answer."lift" AS "lift",
    answer."cumulative_lift" AS "cumulative_lift",
    answer."cumulative_gain" AS "cumulative_gain",
    answer."total_exposure" AS "total_exposure",
    answer."bias" AS "bias",
    answer."is_biased" AS "is_biased",
    answer."looks_like_rate" AS "looks_like_rate",
    COLUMNS(lambda name: name = 'rows_skipped' OR (intervals AND name IN ('actual_low', 'actual_high'))),
    answer.actual_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        coalesce(skipped.actual_skipped_1, 0e0) AS actual_skipped,
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST,
    answer.bin ASC NULLS LAST;

-- lift_summary: Overall actual against predicted, the bias, and the Gini index.
CREATE OR REPLACE TEMP MACRO lift_summary(
    source,
    actual,
    predicted,
    exposure := NULL,
    predicted_is_rate := FALSE,
    actual_is_rate := FALSE,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL,
    intervals := FALSE
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        exposure AS liftsql_exposure,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        CASE
            WHEN typeof(liftsql_exposure) <> '"NULL"' THEN TRY_CAST(liftsql_exposure AS DOUBLE)
            ELSE 1e0
        END AS exposure_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            CASE
                WHEN typeof(liftsql_exposure) <> '"NULL"' AND NOT predicted_is_rate
                    THEN (predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - ((predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - (predicted_1_value / exposure_value))
                ELSE predicted_1_value
            END AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (TRY_CAST(predicted_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'predicted_is_rate: must be true or false, not ' || coalesce(CAST(predicted_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(actual_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'actual_is_rate: must be true or false, not ' || coalesce(CAST(actual_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(intervals AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'intervals: must be true or false, not ' || coalesce(CAST(intervals AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                count(*) AS rows_probed
            FROM (
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END AS forecast,
        CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN 0e0 END AS bucket
    FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        sum(weight_value * forecast) AS total_predicted,
        CASE
            WHEN intervals THEN sum(weight_value * weight_value * exposure_value * exposure_value)
            ELSE 0e0
        END AS squared_weight,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * exposure_value) ELSE 0e0 END AS squared_cross,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * outcome) ELSE 0e0 END AS squared_actual,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_events,
        CASE WHEN intervals THEN sum(weight_value * weight_value * exposure_value) ELSE 0e0 END AS squared_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM liftsql_rows AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        sum(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value) FILTER (WHERE is_skipped AND isfinite(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value)) AS actual_skipped_1,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE actual_value IS NULL AND lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))) <> ''
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_exposure AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_exposure
                END IS NOT NULL
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(exposure_value) = CAST('inf' AS DOUBLE)
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value < 0
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is negative'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
                WHEN exposure_value > 0
                AND isfinite(exposure_value)
                AND isfinite(predicted_1_value)
                AND NOT (isfinite(predicted_1_score) OR isinf(predicted_1_score))
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is too large for its exposure'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR positive IS NOT NULL AND sum(total_actual) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- What one more scan must look for.
liftsql_wanted AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        SELECT 1 AS is_wanted
        FROM liftsql_spans_0
        GROUP BY segment_1
        HAVING (intervals OR abs(sum(total_predicted) - sum(total_actual)) > 0.05 * abs(sum(total_actual)))
        LIMIT 1
    ) AS liftsql_few
),
-- What that scan finds.
liftsql_found AS MATERIALIZED (
    SELECT
        segment_1,
        count(*) AS rows_found,
        max(abs(outcome - floor(outcome + 0.5e0))) AS fraction,
        bool_or(typeof(liftsql_exposure) <> '"NULL"') AS has_exposure,
        min(outcome) AS lowest_actual,
        max(outcome) AS highest_actual,
        sum(outcome) AS plain_actual,
        sum(outcome * outcome) AS plain_squares,
        sum((outcome - forecast) * (outcome - forecast)) AS plain_misses,
        sum(weight_value * weight_value * forecast) AS poisson_variance,
        sum(weight_value * weight_value * (outcome - forecast) * exposure_value) AS miss_cross,
        sum(weight_value * weight_value * exposure_value * exposure_value) AS weight_squares,
        sum(weight_value * forecast * exposure_value) AS predicted_if_rate,
        sum(weight_value * weight_value * (outcome - forecast) * (outcome - forecast)) AS miss_squares,
        sum(weight_value * weight_value * forecast * forecast) AS forecast_squares
    FROM liftsql_rows
    WHERE is_usable AND EXISTS (SELECT 1 FROM liftsql_wanted)
    GROUP BY segment_1
),
liftsql_overall AS (
    SELECT
        segment_1,
        sum(total_predicted) AS all_predicted,
        min(score_min) AS lowest_forecast,
        max(score_max) AS highest_forecast,
        (sum(squared_actual)) / nullif(sum(total_actual), 0) AS typical_cost,
        sum(row_count) AS all_rows,
        sum(total_weight) AS all_weight,
        sum(total_actual) AS all_actual
    FROM liftsql_spans_0
    GROUP BY segment_1
),
liftsql_judged AS (
    SELECT
        overall.*,
        all_predicted / nullif(all_actual, 0) - 1 AS bias,
        (all_actual - all_predicted) / nullif(all_weight, 0) AS mean_miss,
        1.959963984540054e0 * sqrt(CASE
            WHEN target_kind = 'binary' AND lowest_forecast >= 0 AND highest_forecast <= 1
                THEN abs(poisson_variance - forecast_squares)
            WHEN target_kind = 'count' AND lowest_forecast >= 0 THEN poisson_variance
            ELSE abs(miss_squares - 2 * mean_miss * miss_cross + mean_miss * mean_miss * weight_squares) * CASE WHEN all_rows > 1 THEN all_rows / (all_rows - 1) END
        END) AS sampling_error,
        coalesce(abs(all_predicted - all_actual) > 0.05 * abs(all_actual) AND abs(all_predicted - all_actual) > sampling_error, FALSE) AS is_biased,
        is_biased AND NOT predicted_is_rate
        AND NOT (abs(predicted_if_rate - all_actual) > 0.05 * abs(all_actual) AND abs(predicted_if_rate - all_actual) > sampling_error) AS looks_like_rate,
        target_kind,
        CASE WHEN rows_found > 0 AND rows_found <> all_rows THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.' END AS problem
    FROM liftsql_overall AS overall
    LEFT JOIN (
        SELECT
            *,
            -- Whole amounts are not counts: they scatter far more than Poisson's law allows.
            CASE
                WHEN bool_and(fraction = 0 AND lowest_actual >= 0 AND highest_actual <= 1 AND NOT has_exposure) OVER ()
                    THEN 'binary'
                WHEN
                    -- A rate times its exposure is whole only up to rounding.
                    bool_and(fraction < 1e-4 AND lowest_actual >= 0 AND highest_actual < 100.5) OVER ()
                    AND 2 * sum(plain_actual) OVER () >= least(
                        sum(plain_misses) OVER (),
                        sum(plain_squares) OVER () - pow(sum(plain_actual) OVER (), 2) / sum(rows_found) OVER ()
                    )
                    THEN 'count'
                WHEN min(lowest_actual) OVER () = 0 THEN 'cost'
                ELSE 'amount'
            END AS target_kind
        FROM liftsql_found
    ) AS found ON overall.segment_1 IS NOT DISTINCT FROM found.segment_1
),
liftsql_by_score AS (
    SELECT
        ranked.segment_1,
        sum(item_actual * (run_start + run_through)) AS leverage
    FROM (
        SELECT
            *,
            sum(size) OVER (PARTITION BY segment_1 ORDER BY rank_value ASC) AS run_through,
            run_through - sum(size) OVER (PARTITION BY segment_1 ORDER BY rank_value ASC RANGE CURRENT ROW) AS run_start
        FROM (
            SELECT
                segment_1,
                score AS rank_value,
                weight_value * exposure_value AS size,
                weight_value * outcome AS item_actual
            FROM liftsql_rows
            WHERE is_usable AND (typeof(liftsql_weight) <> '"NULL"' OR typeof(liftsql_exposure) <> '"NULL"')
        ) AS items
    ) AS ranked
    INNER JOIN liftsql_overall AS overall ON ranked.segment_1 IS NOT DISTINCT FROM overall.segment_1
    GROUP BY ALL
    UNION ALL
    SELECT
        ranked.segment_1,
        sum(item_actual * (run_start + floor(run_through * all_rows + 0.5e0))) AS leverage
    FROM (
        SELECT
            *,
            cume_dist() OVER (PARTITION BY segment_1 ORDER BY rank_value ASC) AS run_through,
            CAST(rank() OVER (PARTITION BY segment_1 ORDER BY rank_value ASC) - 1 AS DOUBLE) AS run_start
        FROM (
            SELECT
                segment_1,
                score AS rank_value,
                weight_value * exposure_value AS size,
                weight_value * outcome AS item_actual
            FROM liftsql_rows
            WHERE is_usable AND NOT ((typeof(liftsql_weight) <> '"NULL"' OR typeof(liftsql_exposure) <> '"NULL"'))
        ) AS items
    ) AS ranked
    INNER JOIN liftsql_overall AS overall ON ranked.segment_1 IS NOT DISTINCT FROM overall.segment_1
    GROUP BY ALL
),
liftsql_by_actual AS (
    SELECT
        ranked.segment_1,
        sum(item_actual * (run_start + run_through)) AS leverage
    FROM (
        SELECT
            *,
            sum(size) OVER (PARTITION BY segment_1 ORDER BY rank_value ASC) AS run_through,
            run_through - sum(size) OVER (PARTITION BY segment_1 ORDER BY rank_value ASC RANGE CURRENT ROW) AS run_start
        FROM (
            SELECT
                segment_1,
                outcome / exposure_value AS rank_value,
                sum(weight_value * exposure_value) AS size,
                sum(weight_value * outcome) AS item_actual
            FROM liftsql_rows
            WHERE is_usable
            GROUP BY ALL
        ) AS items
    ) AS ranked
    INNER JOIN liftsql_overall AS overall ON ranked.segment_1 IS NOT DISTINCT FROM overall.segment_1
    GROUP BY ALL
),
liftsql_ginis AS (
    SELECT
        summed.*,
        judged.* EXCLUDE (segment_1),
        by_score.leverage / nullif(total_actual * total_weight, 0) - 1 AS lorenz_gini,
        by_actual.leverage / nullif(total_actual * total_weight, 0) - 1 AS best_gini,
        -- With a constant target the best ranking scores zero, up to rounding.
        CASE WHEN abs(best_gini) > 1e-11 THEN lorenz_gini / best_gini END AS normalized_gini
    FROM liftsql_spans_0 AS summed
    INNER JOIN liftsql_judged AS judged ON summed.segment_1 IS NOT DISTINCT FROM judged.segment_1
    INNER JOIN liftsql_by_score AS by_score ON summed.segment_1 IS NOT DISTINCT FROM by_score.segment_1
    INNER JOIN liftsql_by_actual AS by_actual ON summed.segment_1 IS NOT DISTINCT FROM by_actual.segment_1
),
liftsql_answer AS (
    SELECT
        *,
        CASE WHEN mean_actual = 0 AND target_kind <> 'amount' THEN 0 ELSE (mean_actual + grain / 2 - reach) / shrink END AS actual_low,
        CASE WHEN mean_actual = 1 AND target_kind = 'binary' THEN 1 ELSE (mean_actual + grain / 2 + reach) / shrink END AS actual_high
    FROM (
        SELECT
            *,
            CASE target_kind WHEN 'binary' THEN 1 + grain ELSE 1 END AS shrink,
            CASE target_kind
                WHEN 'binary' THEN sqrt(abs(grain * mean_actual * (1 - mean_actual) + grain * grain / 4))
                WHEN 'amount' THEN 1.959963984540054e0 * sqrt(variance) / nullif(total_weight, 0)
                ELSE sqrt(abs(grain * mean_actual + grain * grain / 4))
            END AS reach
        FROM (
            SELECT
                *,
                least(typical_weight, 2 * squared_events / nullif(total_actual, 0)) AS event_weight_added,
                (squared_events + pow(event_weight_added, 2)) / nullif(total_actual + event_weight_added, 0) AS event_weight,
                least(typical_cost, 2 * variance / nullif(total_actual, 0)) AS event_cost_added,
                (variance + pow(event_cost_added, 2)) / nullif(total_actual + event_cost_added, 0) AS event_cost,
                pow(1.959963984540054e0, 2) / nullif(total_weight, 0) * CASE target_kind
                    WHEN 'binary' THEN (1 - mean_actual) * event_weight + mean_actual * other_weight
                    WHEN 'count' THEN event_weight
                    WHEN 'cost' THEN event_cost
                    ELSE 0
                END AS grain
            FROM (
                SELECT
                    *,
                    squared_exposure / nullif(total_weight, 0) AS typical_weight,
                    CASE
                        WHEN mean_actual < 1 - 1e-12 THEN (squared_exposure - squared_events) / (total_weight - total_actual)
                        ELSE typical_weight
                    END AS other_weight,
                    abs(squared_actual - 2 * mean_actual * squared_cross + mean_actual * mean_actual * squared_weight)
                    * CASE WHEN row_count > 1 THEN row_count / (row_count - 1) END AS variance
                FROM (
                    SELECT
                        *,
                        total_predicted / nullif(total_weight, 0) AS mean_predicted,
                        total_actual / nullif(total_weight, 0) AS mean_actual
                    FROM liftsql_ginis
                ) AS averaged
            ) AS spread
        ) AS grained
    ) AS reached
)
SELECT
    answer."mean_actual" AS "mean_actual",
    answer."mean_predicted" AS "mean_predicted",
    answer."bias" AS "bias",
    answer."is_biased" AS "is_biased",
    answer."looks_like_rate" AS "looks_like_rate",
    answer."lorenz_gini" AS "lorenz_gini",
    answer."normalized_gini" AS "normalized_gini",
    answer."row_count" AS "row_count",
    answer."total_weight" AS "total_weight",
    answer."total_actual" AS "total_actual",
    answer."total_predicted" AS "total_predicted",
    answer."total_exposure" AS "total_exposure",
    COLUMNS(lambda name: name = 'rows_skipped' OR (intervals AND name IN ('actual_low', 'actual_high'))),
    answer.actual_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        coalesce(skipped.actual_skipped_1, 0e0) AS actual_skipped,
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST;

-- dual_lift_table: Two models against the actuals, in bins of how far they disagree.
CREATE OR REPLACE TEMP MACRO dual_lift_table(
    source,
    actual,
    predicted,
    challenger,
    compare := 'difference',
    rebase := FALSE,
    bins := 10,
    exposure := NULL,
    binning := 'rows',
    ties := 'share',
    descending := FALSE,
    predicted_is_rate := FALSE,
    actual_is_rate := FALSE,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL,
    intervals := FALSE
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        challenger AS liftsql_challenger_1,
        exposure AS liftsql_exposure,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        TRY_CAST(liftsql_challenger_1 AS DOUBLE) AS challenger_1_value,
        CASE
            WHEN typeof(liftsql_exposure) <> '"NULL"' THEN TRY_CAST(liftsql_exposure AS DOUBLE)
            ELSE 1e0
        END AS exposure_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score) AND CASE WHEN compare = 'ratio' THEN predicted_1_value > 0 ELSE TRUE END
        AND isfinite(challenger_1_score) AND CASE WHEN compare = 'ratio' THEN challenger_1_value > 0 ELSE TRUE END AS is_usable
    FROM (
        SELECT
            *,
            CASE
                WHEN typeof(liftsql_exposure) <> '"NULL"' AND NOT predicted_is_rate
                    THEN (predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - ((predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - (predicted_1_value / exposure_value))
                ELSE predicted_1_value
            END AS predicted_1_score,
            CASE
                WHEN typeof(liftsql_exposure) <> '"NULL"' AND NOT predicted_is_rate
                    THEN (challenger_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_challenger_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - ((challenger_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_challenger_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - (challenger_1_value / exposure_value))
                ELSE challenger_1_value
            END AS challenger_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row per segment: what each of its rows must know of the whole.
liftsql_prelude AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        SELECT
            segment_1,
            sum(weight_value * CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END) AS predicted_1_total,
            (sum(weight_value * CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END)) / nullif(predicted_1_total, 0) AS predicted_1_quotient,
            predicted_1_quotient * 8193e0 - (predicted_1_quotient * 8193e0 - predicted_1_quotient) AS predicted_1_factor,
            sum(weight_value * CASE WHEN predicted_is_rate THEN challenger_1_value * exposure_value ELSE challenger_1_value END) AS challenger_1_total,
            (sum(weight_value * CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END)) / nullif(challenger_1_total, 0) AS challenger_1_quotient,
            challenger_1_quotient * 8193e0 - (challenger_1_quotient * 8193e0 - challenger_1_quotient) AS challenger_1_factor,
            count(*) AS prelude_rows
        FROM liftsql_checked
        WHERE is_usable AND rebase
        GROUP BY segment_1
    ) AS liftsql_few
),
liftsql_prepared AS NOT MATERIALIZED (
    SELECT
        each_row.*,
        CASE
            WHEN rebase
                THEN CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END * coalesce(predicted_1_factor, 1)
            ELSE CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END
        END AS old_1,
        CASE
            WHEN rebase
                THEN CASE WHEN predicted_is_rate THEN challenger_1_value * exposure_value ELSE challenger_1_value END * coalesce(challenger_1_factor, 1)
            ELSE CASE WHEN predicted_is_rate THEN challenger_1_value * exposure_value ELSE challenger_1_value END
        END AS new_1,
        CASE
            WHEN compare = 'ratio'
                THEN ((challenger_1_score / predicted_1_score) * 8193e0 - ((challenger_1_score / predicted_1_score) * 8193e0 - (challenger_1_score / predicted_1_score))) * CASE
                    WHEN rebase
                        THEN coalesce((predicted_1_total / nullif(challenger_1_total, 0)) * 8193e0 - ((predicted_1_total / nullif(challenger_1_total, 0)) * 8193e0 - (predicted_1_total / nullif(challenger_1_total, 0))), 1)
                    ELSE 1
                END
            ELSE CASE
                WHEN rebase THEN challenger_1_score * coalesce(challenger_1_factor, 1)
                ELSE challenger_1_score
            END - CASE WHEN rebase THEN predicted_1_score * coalesce(predicted_1_factor, 1) ELSE predicted_1_score END
        END AS disagreement_1
    FROM liftsql_checked AS each_row
    LEFT JOIN liftsql_prelude AS prelude ON each_row.segment_1 IS NOT DISTINCT FROM prelude.segment_1
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (compare IN ('difference', 'ratio')) IS NOT TRUE
                        THEN 'compare: must be one of difference, ratio, not ' || coalesce(CAST(compare AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(rebase AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'rebase: must be true or false, not ' || coalesce(CAST(rebase AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) = floor(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) >= 1
                    AND TRY_CAST(bins AS DOUBLE) <= 10000) IS NOT TRUE
                        THEN 'bins: must be a whole number from 1 to 10,000, not ' || coalesce(CAST(bins AS VARCHAR), 'NULL') || '.'
                    WHEN (binning IN ('rows', 'quantile', 'exposure', 'weight')) IS NOT TRUE
                        THEN 'binning: must be one of rows, quantile, exposure, weight, not ' || coalesce(CAST(binning AS VARCHAR), 'NULL') || '.'
                    WHEN (ties IN ('share', 'keep')) IS NOT TRUE
                        THEN 'ties: must be one of share, keep, not ' || coalesce(CAST(ties AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(descending AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'descending: must be true or false, not ' || coalesce(CAST(descending AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(predicted_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'predicted_is_rate: must be true or false, not ' || coalesce(CAST(predicted_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(actual_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'actual_is_rate: must be true or false, not ' || coalesce(CAST(actual_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(intervals AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'intervals: must be true or false, not ' || coalesce(CAST(intervals AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(disagreement_1) FILTER (WHERE isfinite(disagreement_1)), 0e0), 1e290) AS low_1,
                coalesce(max(disagreement_1) FILTER (WHERE isfinite(disagreement_1)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_prepared USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_prepared LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END AS forecast,
        CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END AS outcome,
        disagreement_1 AS score
    FROM liftsql_prepared
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        sum(weight_value * old_1) AS total_predicted,
        CASE
            WHEN intervals THEN sum(weight_value * weight_value * exposure_value * exposure_value)
            ELSE 0e0
        END AS squared_weight,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * exposure_value) ELSE 0e0 END AS squared_cross,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * outcome) ELSE 0e0 END AS squared_actual,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_events,
        CASE WHEN intervals THEN sum(weight_value * weight_value * exposure_value) ELSE 0e0 END AS squared_exposure,
        sum(weight_value * new_1) AS total_challenger,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM liftsql_rows AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        sum(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value) FILTER (WHERE is_skipped AND isfinite(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value)) AS actual_skipped_1,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE actual_value IS NULL AND lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))) <> ''
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN challenger_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_challenger_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_challenger_1
                END IS NOT NULL
                    THEN 'challenger: the column holds ''' || left(CAST(liftsql_challenger_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(challenger_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'challenger: the column holds ''' || left(CAST(liftsql_challenger_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_exposure AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_exposure
                END IS NOT NULL
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(exposure_value) = CAST('inf' AS DOUBLE)
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value < 0
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is negative'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
                WHEN exposure_value > 0
                AND isfinite(exposure_value)
                AND isfinite(predicted_1_value)
                AND NOT (isfinite(predicted_1_score) OR isinf(predicted_1_score))
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is too large for its exposure'
                WHEN exposure_value > 0
                AND isfinite(exposure_value)
                AND isfinite(challenger_1_value)
                AND NOT (isfinite(challenger_1_score) OR isinf(challenger_1_score))
                    THEN 'challenger: the column holds ''' || left(CAST(liftsql_challenger_1 AS VARCHAR), 80) || ''', which is too large for its exposure'
                WHEN compare = 'ratio' AND exposure_value > 0 AND predicted_1_value <= 0
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not positive, as a ratio needs'
                WHEN compare = 'ratio' AND exposure_value > 0 AND challenger_1_value <= 0
                    THEN 'challenger: the column holds ''' || left(CAST(liftsql_challenger_1 AS VARCHAR), 80) || ''', which is not positive, as a ratio needs'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR positive IS NOT NULL AND sum(total_actual) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per span, with the stretch that it covers.
        liftsql_positioned AS (
            SELECT
                *,
                CAST(bins AS DOUBLE) AS bin_count,
                floor(all_size / bin_count) AS small_size,
                all_size - small_size * bin_count AS large_bins,
                CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
            FROM (
                SELECT
                    *,
                    sum(row_count) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
                    sum(row_count) OVER (PARTITION BY segment_1) AS all_rows,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
                    run_end - CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END AS run_start,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1) AS all_size
                FROM liftsql_spans_0
            ) AS summed
        ),
        liftsql_examined AS (
            SELECT
                *,
                greatest(CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_start - nudge) / (small_size + 1), ((run_start - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_start - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_start - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END, 1)
                < CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_end - nudge) / (small_size + 1), ((run_end - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_end - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_end - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END AS must_open
            FROM liftsql_positioned
        )
        SELECT DISTINCT
            segment_1, total_weight, total_actual, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        sum(weight_value * old_1) AS total_predicted,
        CASE
            WHEN intervals THEN sum(weight_value * weight_value * exposure_value * exposure_value)
            ELSE 0e0
        END AS squared_weight,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * exposure_value) ELSE 0e0 END AS squared_cross,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * outcome) ELSE 0e0 END AS squared_actual,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_events,
        CASE WHEN intervals THEN sum(weight_value * weight_value * exposure_value) ELSE 0e0 END AS squared_exposure,
        sum(weight_value * new_1) AS total_challenger,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score) AND CASE WHEN compare = 'ratio' THEN predicted_1_value > 0 ELSE TRUE END
        AND isfinite(challenger_1_score) AND CASE WHEN compare = 'ratio' THEN challenger_1_value > 0 ELSE TRUE END
    END
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * total_weight)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    OR abs(sum(side * total_actual)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, total_weight, total_actual FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, total_weight, total_actual FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- What one more scan must look for.
liftsql_wanted AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        SELECT 1 AS is_wanted
        FROM liftsql_spans_1
        GROUP BY segment_1
        HAVING intervals
        LIMIT 1
    ) AS liftsql_few
),
-- What that scan finds.
liftsql_found AS MATERIALIZED (
    SELECT
        segment_1,
        count(*) AS rows_found,
        max(abs(outcome - floor(outcome + 0.5e0))) AS fraction,
        bool_or(typeof(liftsql_exposure) <> '"NULL"') AS has_exposure,
        min(outcome) AS lowest_actual,
        max(outcome) AS highest_actual,
        sum(outcome) AS plain_actual,
        sum(outcome * outcome) AS plain_squares,
        sum((outcome - forecast) * (outcome - forecast)) AS plain_misses,
        sum(weight_value * weight_value * forecast) AS poisson_variance,
        sum(weight_value * weight_value * (outcome - forecast) * exposure_value) AS miss_cross,
        sum(weight_value * weight_value * exposure_value * exposure_value) AS weight_squares,
        sum(weight_value * forecast * exposure_value) AS predicted_if_rate,
        sum(weight_value * weight_value * (outcome - forecast) * (outcome - forecast)) AS miss_squares,
        sum(weight_value * weight_value * forecast * forecast) AS forecast_squares
    FROM liftsql_rows
    WHERE is_usable AND EXISTS (SELECT 1 FROM liftsql_wanted)
    GROUP BY segment_1
),
-- One row per span, with the stretch that it covers.
liftsql_positioned AS (
    SELECT
        *,
        CAST(bins AS DOUBLE) AS bin_count,
        floor(all_size / bin_count) AS small_size,
        all_size - small_size * bin_count AS large_bins,
        CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
    FROM (
        SELECT
            *,
            sum(row_count) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
            sum(row_count) OVER (PARTITION BY segment_1) AS all_rows,
            sum(CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
            run_end - CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END AS run_start,
            sum(CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END) OVER (PARTITION BY segment_1) AS all_size
        FROM liftsql_spans_1
    ) AS summed
),
-- One row per span, with the bins that it reaches. Only a span of one score can reach several.
liftsql_placed AS (
    SELECT
        *,
        CASE WHEN ties = 'keep' THEN (run_start + run_end) / 2 ELSE run_end END AS anchor,
        CASE
            WHEN binning = 'rows'
                THEN ceil(greatest((anchor - nudge) / (small_size + 1), ((anchor - nudge) - large_bins) / nullif(small_size, 0)))
            ELSE least(greatest(ceil(CASE
                WHEN binning = 'quantile' THEN (ceil(anchor - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                ELSE (anchor - nudge) * bin_count / nullif(all_size, 0)
            END), 1), bin_count)
        END AS last_bin,
        CASE
            WHEN ties = 'keep' THEN last_bin
            ELSE least(CASE
                WHEN binning = 'rows'
                    THEN ceil(greatest((run_start + nudge) / (small_size + 1), ((run_start + nudge) - large_bins) / nullif(small_size, 0)))
                ELSE least(greatest(ceil(CASE
                    WHEN binning = 'quantile' THEN (ceil(run_start + nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                    ELSE (run_start + nudge) * bin_count / nullif(all_size, 0)
                END), 1), bin_count)
            END, last_bin)
        END AS first_bin
    FROM liftsql_positioned
),
-- One row per stretch of spans that reach the same bins.
liftsql_stretches AS (
    SELECT
        segment_1,
        first_bin,
        last_bin,
        min(score_min) AS score_min,
        max(score_max) AS score_max,
        min(run_start) AS run_start,
        max(run_end) AS run_end,
        any_value(COLUMNS(['all_size', 'bin_count', 'small_size', 'large_bins', 'nudge'])),
        sum(COLUMNS('^(row_count|total_.*|squared_.*)$'))
    FROM liftsql_placed
    GROUP BY segment_1, first_bin, last_bin
),
-- One row per stretch and bin: `overlap` of the stretch's `extent` falls in the bin.
liftsql_parts AS (
    SELECT
        *,
        CASE WHEN k < last_bin THEN CASE
            WHEN binning = 'rows' THEN k * small_size + least(k, large_bins)
            WHEN binning = 'quantile' THEN floor(k * (all_size - 1) / bin_count) + 1
            ELSE k * all_size / bin_count
        END ELSE run_end END AS part_end,
        CASE WHEN k > first_bin THEN CASE
            WHEN binning = 'rows' THEN (k - 1) * small_size + least((k - 1), large_bins)
            WHEN binning = 'quantile' THEN floor((k - 1) * (all_size - 1) / bin_count) + 1
            ELSE (k - 1) * all_size / bin_count
        END ELSE run_start END AS part_start,
        CASE WHEN first_bin < last_bin THEN part_end - part_start ELSE 1 END AS overlap,
        CASE WHEN first_bin < last_bin THEN run_end - run_start ELSE 1 END AS extent
    FROM (
        SELECT *, unnest(generate_series(CAST(first_bin AS BIGINT), CAST(last_bin AS BIGINT))) AS k
        FROM liftsql_stretches
    ) AS reached
),
-- One row per bin that holds anything.
liftsql_bins AS (
    SELECT
        segment_1,
        k,
        any_value(CAST(CASE WHEN descending THEN bin_count + 1 - k ELSE k END AS BIGINT)) AS bin,
        min(score_min) AS score_min,
        max(score_max) AS score_max,
        sum(COLUMNS('^(row_count|total_.*|squared_.*)$') * overlap / extent)
    FROM liftsql_parts
    WHERE overlap > 0
    GROUP BY segment_1, k
),
liftsql_overall AS (
    SELECT
        segment_1,
        (sum(squared_actual)) / nullif(sum(total_actual), 0) AS typical_cost,
        sum(row_count) AS all_rows,
        sum(total_weight) AS all_weight,
        sum(total_actual) AS all_actual
    FROM liftsql_spans_1
    GROUP BY segment_1
),
liftsql_judged AS (
    SELECT
        overall.*,
        target_kind,
        CASE WHEN rows_found > 0 AND rows_found <> all_rows THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.' END AS problem
    FROM liftsql_overall AS overall
    LEFT JOIN (
        SELECT
            *,
            -- Whole amounts are not counts: they scatter far more than Poisson's law allows.
            CASE
                WHEN bool_and(fraction = 0 AND lowest_actual >= 0 AND highest_actual <= 1 AND NOT has_exposure) OVER ()
                    THEN 'binary'
                WHEN
                    -- A rate times its exposure is whole only up to rounding.
                    bool_and(fraction < 1e-4 AND lowest_actual >= 0 AND highest_actual < 100.5) OVER ()
                    AND 2 * sum(plain_actual) OVER () >= least(
                        sum(plain_misses) OVER (),
                        sum(plain_squares) OVER () - pow(sum(plain_actual) OVER (), 2) / sum(rows_found) OVER ()
                    )
                    THEN 'count'
                WHEN min(lowest_actual) OVER () = 0 THEN 'cost'
                ELSE 'amount'
            END AS target_kind
        FROM liftsql_found
    ) AS found ON overall.segment_1 IS NOT DISTINCT FROM found.segment_1
),
liftsql_cumulated AS (
    SELECT
        binned.*,
        judged.* EXCLUDE (segment_1),
        sum(total_actual) OVER downward AS actual_from_top,
        sum(total_weight) OVER downward AS weight_from_top
    FROM liftsql_bins AS binned
    INNER JOIN liftsql_judged AS judged ON binned.segment_1 IS NOT DISTINCT FROM judged.segment_1
    WINDOW downward AS (PARTITION BY binned.segment_1 ORDER BY k DESC ROWS UNBOUNDED PRECEDING)
),
liftsql_answer AS (
    SELECT
        *,
        total_challenger / nullif(total_weight, 0) AS mean_challenger,
        total_weight / nullif(all_weight, 0) AS weight_share,
        (mean_actual * all_weight) / nullif(all_actual, 0) AS lift,
        actual_from_top / nullif(all_actual, 0) AS cumulative_gain,
        (cumulative_gain * all_weight) / nullif(weight_from_top, 0) AS cumulative_lift
    FROM (
        SELECT
            *,
            CASE WHEN mean_actual = 0 AND target_kind <> 'amount' THEN 0 ELSE (mean_actual + grain / 2 - reach) / shrink END AS actual_low,
            CASE WHEN mean_actual = 1 AND target_kind = 'binary' THEN 1 ELSE (mean_actual + grain / 2 + reach) / shrink END AS actual_high
        FROM (
            SELECT
                *,
                CASE target_kind WHEN 'binary' THEN 1 + grain ELSE 1 END AS shrink,
                CASE target_kind
                    WHEN 'binary' THEN sqrt(abs(grain * mean_actual * (1 - mean_actual) + grain * grain / 4))
                    WHEN 'amount' THEN 1.959963984540054e0 * sqrt(variance) / nullif(total_weight, 0)
                    ELSE sqrt(abs(grain * mean_actual + grain * grain / 4))
                END AS reach
            FROM (
                SELECT
                    *,
                    least(typical_weight, 2 * squared_events / nullif(total_actual, 0)) AS event_weight_added,
                    (squared_events + pow(event_weight_added, 2)) / nullif(total_actual + event_weight_added, 0) AS event_weight,
                    least(typical_cost, 2 * variance / nullif(total_actual, 0)) AS event_cost_added,
                    (variance + pow(event_cost_added, 2)) / nullif(total_actual + event_cost_added, 0) AS event_cost,
                    pow(1.959963984540054e0, 2) / nullif(total_weight, 0) * CASE target_kind
                        WHEN 'binary' THEN (1 - mean_actual) * event_weight + mean_actual * other_weight
                        WHEN 'count' THEN event_weight
                        WHEN 'cost' THEN event_cost
                        ELSE 0
                    END AS grain
                FROM (
                    SELECT
                        *,
                        squared_exposure / nullif(total_weight, 0) AS typical_weight,
                        CASE
                            WHEN mean_actual < 1 - 1e-12 THEN (squared_exposure - squared_events) / (total_weight - total_actual)
                            ELSE typical_weight
                        END AS other_weight,
                        abs(squared_actual - 2 * mean_actual * squared_cross + mean_actual * mean_actual * squared_weight)
                        * CASE WHEN row_count > 1 THEN row_count / (row_count - 1) END AS variance
                    FROM (
                        SELECT
                            *,
                            total_predicted / nullif(total_weight, 0) AS mean_predicted,
                            total_actual / nullif(total_weight, 0) AS mean_actual
                        FROM liftsql_cumulated
                    ) AS averaged
                ) AS spread
            ) AS grained
        ) AS reached
    ) AS measured
)
SELECT
    answer."bin" AS "bin",
    answer."row_count" AS "row_count",
    answer."total_weight" AS "total_weight",
    answer."weight_share" AS "weight_share",
    answer."score_min" AS "score_min",
    answer."score_max" AS "score_max",
    answer."mean_actual" AS "mean_actual",
    answer."mean_predicted" AS "mean_predicted",
    answer."mean_challenger" AS "mean_challenger",
    answer."total_actual" AS "total_actual",
    answer."total_predicted" AS "total_predicted",
    answer."total_challenger" AS "total_challenger",
    answer."total_exposure" AS "total_exposure",
    COLUMNS(lambda name: name = 'rows_skipped' OR (intervals AND name IN ('actual_low', 'actual_high'))),
    answer.actual_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        coalesce(skipped.actual_skipped_1, 0e0) AS actual_skipped,
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST,
    answer.bin ASC NULLS LAST;

-- class_lift_table: A one-against-the-rest lift table for each class.
CREATE OR REPLACE TEMP MACRO class_lift_table(
    source,
    actual,
    predicted,
    top_classes := 20,
    classes := NULL,
    bins := 10,
    exposure := NULL,
    binning := 'rows',
    ties := 'share',
    descending := FALSE,
    predicted_is_rate := FALSE,
    actual_is_rate := FALSE,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    intervals := FALSE
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_given AS NOT MATERIALIZED (
    SELECT
        actual AS liftsql_actual,
        exposure AS liftsql_exposure,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1,
        liftsql_is_csv,
        typeof(predicted) LIKE 'STRUCT%' AS liftsql_is_struct,
        CAST(predicted AS MAP (VARCHAR, DOUBLE)) AS liftsql_scores
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
liftsql_labels AS (
    SELECT CASE
        WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
            THEN nullif(trim(CAST(CASE
                WHEN liftsql_is_csv
                AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                    THEN NULL
                ELSE liftsql_actual
            END AS VARCHAR)), '')
        WHEN NOT (isfinite(TRY_CAST(CASE
            WHEN liftsql_is_csv
            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                THEN NULL
            ELSE liftsql_actual
        END AS DOUBLE)) OR isinf(TRY_CAST(CASE
            WHEN liftsql_is_csv
            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                THEN NULL
            ELSE liftsql_actual
        END AS DOUBLE)))
            THEN NULL
        WHEN trim(CAST(CASE
            WHEN liftsql_is_csv
            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                THEN NULL
            ELSE liftsql_actual
        END AS VARCHAR)) LIKE '%.%' AND TRY_CAST(CASE
            WHEN liftsql_is_csv
            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                THEN NULL
            ELSE liftsql_actual
        END AS DOUBLE) = floor(TRY_CAST(CASE
            WHEN liftsql_is_csv
            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                THEN NULL
            ELSE liftsql_actual
        END AS DOUBLE))
            THEN CAST(TRY_CAST(CASE
                WHEN liftsql_is_csv
                AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                    THEN NULL
                ELSE liftsql_actual
            END AS BIGINT) AS VARCHAR)
        ELSE trim(CAST(CASE
            WHEN liftsql_is_csv
            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                THEN NULL
            ELSE liftsql_actual
        END AS VARCHAR))
    END AS class_name, label_rows
    FROM (SELECT liftsql_is_csv, liftsql_actual, count(*) AS label_rows FROM liftsql_given GROUP BY ALL) AS counted
),
-- One row per class, with the key of its score and that key's place.
liftsql_classes AS MATERIALIZED (
    SELECT chosen.*, score_key, score_place
    FROM (
        SELECT
            coalesce(listed.class_key, seen.class_key) AS class_key,
            coalesce(seen.class_name, listed.class_name) AS class_name,
            row_number() OVER (ORDER BY listed.place ASC, seen.class_rows DESC, seen.class_key ASC) AS class_id
        FROM (
            SELECT lower(class_name) AS class_key, min(class_name) AS class_name, sum(label_rows) AS class_rows
            FROM liftsql_labels
            WHERE class_name IS NOT NULL
            GROUP BY ALL
        ) AS seen
        FULL JOIN (
            SELECT lower(class_name) AS class_key, min(class_name) AS class_name, min(place) AS place
            FROM (
                SELECT CASE
                    WHEN typeof(label) = 'VARCHAR' THEN nullif(trim(CAST(label AS VARCHAR)), '')
                    WHEN NOT (isfinite(TRY_CAST(label AS DOUBLE)) OR isinf(TRY_CAST(label AS DOUBLE))) THEN NULL
                    WHEN trim(CAST(label AS VARCHAR)) LIKE '%.%' AND TRY_CAST(label AS DOUBLE) = floor(TRY_CAST(label AS DOUBLE))
                        THEN CAST(TRY_CAST(label AS BIGINT) AS VARCHAR)
                    ELSE trim(CAST(label AS VARCHAR))
                END AS class_name, place
                FROM (SELECT unnest(classes) AS label, generate_subscripts(classes, 1) AS place) AS given
            ) AS named
            GROUP BY ALL
        ) AS listed ON seen.class_key = listed.class_key
        QUALIFY CASE
            WHEN classes IS NOT NULL THEN listed.place IS NOT NULL
            ELSE class_id <= coalesce(TRY_CAST(CAST(top_classes AS VARCHAR) AS DOUBLE), class_id)
        END
    ) AS chosen
    LEFT JOIN (
        SELECT lower(trim(each_key)) AS class_key, min(each_key) AS score_key, arg_min(place, each_key) AS score_place
        FROM (
            SELECT unnest(map_keys(liftsql_scores)) AS each_key, generate_subscripts(map_keys(liftsql_scores), 1) AS place
            FROM (FROM liftsql_given LIMIT 2048)
        ) AS head
        GROUP BY ALL
    ) AS scored ON chosen.class_key = scored.class_key
    WHERE CASE WHEN CASE WHEN score_key IS NULL THEN 'predicted: class ''' || class_name || ''' has no score. Give it one, or choose others with classes.' END IS NULL THEN TRUE ELSE error(CASE WHEN score_key IS NULL THEN 'predicted: class ''' || class_name || ''' has no score. Give it one, or choose others with classes.' END) END
),
-- One row per row and class. A row that lacks the score of one class is skipped for all of them.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        *,
        unnest(class_ids) AS class_id,
        unnest(class_keys) AS class_key,
        unnest(class_scores) AS liftsql_predicted_1
    FROM (
        SELECT
            *,
            CASE WHEN list_count(class_scores) = len(class_scores) AND NOT isnan(list_max(class_scores)) THEN 0 END
                AS liftsql_all_scores
        FROM (
            SELECT
                *,
                CASE
                    -- Only a struct has its keys in the same places in every row.
                    WHEN liftsql_is_struct THEN list_select(map_values(liftsql_scores), score_places)
                    ELSE list_transform(score_keys, lambda each: liftsql_scores[each])
                END AS class_scores
            FROM liftsql_given
            CROSS JOIN (
                SELECT
                    list(class_id) AS class_ids,
                    list(class_key) AS class_keys,
                    list(score_key) AS score_keys,
                    list(score_place) AS score_places
                FROM liftsql_classes
            ) AS listed
        ) AS wide
    ) AS vetted
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        TRY_CAST(liftsql_all_scores AS DOUBLE) AS all_scores_value,
        CASE
            WHEN typeof(liftsql_exposure) <> '"NULL"' THEN TRY_CAST(liftsql_exposure AS DOUBLE)
            ELSE 1e0
        END AS exposure_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        lower(CASE
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN nullif(trim(CAST(CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_actual
                END AS VARCHAR)), '')
            WHEN NOT (isfinite(TRY_CAST(CASE
                WHEN liftsql_is_csv
                AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                    THEN NULL
                ELSE liftsql_actual
            END AS DOUBLE)) OR isinf(TRY_CAST(CASE
                WHEN liftsql_is_csv
                AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                    THEN NULL
                ELSE liftsql_actual
            END AS DOUBLE)))
                THEN NULL
            WHEN trim(CAST(CASE
                WHEN liftsql_is_csv
                AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                    THEN NULL
                ELSE liftsql_actual
            END AS VARCHAR)) LIKE '%.%' AND TRY_CAST(CASE
                WHEN liftsql_is_csv
                AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                    THEN NULL
                ELSE liftsql_actual
            END AS DOUBLE) = floor(TRY_CAST(CASE
                WHEN liftsql_is_csv
                AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                    THEN NULL
                ELSE liftsql_actual
            END AS DOUBLE))
                THEN CAST(TRY_CAST(CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_actual
                END AS BIGINT) AS VARCHAR)
            ELSE trim(CAST(CASE
                WHEN liftsql_is_csv
                AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                    THEN NULL
                ELSE liftsql_actual
            END AS VARCHAR))
        END) AS label_key,
        CASE WHEN label_key IS NOT NULL THEN 0e0 END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value + 0 * all_scores_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            CASE
                WHEN typeof(liftsql_exposure) <> '"NULL"' AND NOT predicted_is_rate
                    THEN (predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - ((predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - (predicted_1_value / exposure_value))
                ELSE predicted_1_value
            END AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (NOT isnan(TRY_CAST(top_classes AS DOUBLE))
                    AND TRY_CAST(top_classes AS DOUBLE) = floor(TRY_CAST(top_classes AS DOUBLE))
                    AND TRY_CAST(top_classes AS DOUBLE) >= 1) IS NOT TRUE AND top_classes IS NOT NULL AND CAST(top_classes AS VARCHAR) <> 'all'
                        THEN 'top_classes: must be a whole number of at least 1, or all, not ' || coalesce(CAST(top_classes AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) = floor(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) >= 1
                    AND TRY_CAST(bins AS DOUBLE) <= 10000) IS NOT TRUE
                        THEN 'bins: must be a whole number from 1 to 10,000, not ' || coalesce(CAST(bins AS VARCHAR), 'NULL') || '.'
                    WHEN (binning IN ('rows', 'quantile', 'exposure', 'weight')) IS NOT TRUE
                        THEN 'binning: must be one of rows, quantile, exposure, weight, not ' || coalesce(CAST(binning AS VARCHAR), 'NULL') || '.'
                    WHEN (ties IN ('share', 'keep')) IS NOT TRUE
                        THEN 'ties: must be one of share, keep, not ' || coalesce(CAST(ties AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(descending AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'descending: must be true or false, not ' || coalesce(CAST(descending AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(predicted_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'predicted_is_rate: must be true or false, not ' || coalesce(CAST(predicted_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(actual_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'actual_is_rate: must be true or false, not ' || coalesce(CAST(actual_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(intervals AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'intervals: must be true or false, not ' || coalesce(CAST(intervals AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_checked USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END AS forecast,
        CASE
            WHEN actual_is_rate THEN CAST(label_key = class_key AS DOUBLE) * exposure_value
            ELSE CAST(label_key = class_key AS DOUBLE)
        END AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    SELECT
        scored.class_id, scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        sum(weight_value * forecast) AS total_predicted,
        CASE
            WHEN intervals THEN sum(weight_value * weight_value * exposure_value * exposure_value)
            ELSE 0e0
        END AS squared_weight,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * exposure_value) ELSE 0e0 END AS squared_cross,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * outcome) ELSE 0e0 END AS squared_actual,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_events,
        CASE WHEN intervals THEN sum(weight_value * weight_value * exposure_value) ELSE 0e0 END AS squared_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM liftsql_rows AS scored
    GROUP BY class_id, segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        class_id, segment_1,
        count_if(is_skipped) AS rows_skipped,
        sum(CASE
            WHEN actual_is_rate THEN CAST(label_key = class_key AS DOUBLE) * exposure_value
            ELSE CAST(label_key = class_key AS DOUBLE)
        END * weight_value) FILTER (WHERE is_skipped AND isfinite(CASE
            WHEN actual_is_rate THEN CAST(label_key = class_key AS DOUBLE) * exposure_value
            ELSE CAST(label_key = class_key AS DOUBLE)
        END * weight_value)) AS actual_skipped_1,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN FALSE
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN all_scores_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_all_scores AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_all_scores
                END IS NOT NULL
                    THEN 'predicted: the map holds ''' || left(CAST(liftsql_all_scores AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(all_scores_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the map holds ''' || left(CAST(liftsql_all_scores AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_exposure AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_exposure
                END IS NOT NULL
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(exposure_value) = CAST('inf' AS DOUBLE)
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value < 0
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is negative'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
                WHEN exposure_value > 0
                AND isfinite(exposure_value)
                AND isfinite(predicted_1_value)
                AND NOT (isfinite(predicted_1_score) OR isinf(predicted_1_score))
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is too large for its exposure'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce(bool_or(bucket IS NULL), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY class_id, segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per span, with the stretch that it covers.
        liftsql_positioned AS (
            SELECT
                *,
                CAST(bins AS DOUBLE) AS bin_count,
                floor(all_size / bin_count) AS small_size,
                all_size - small_size * bin_count AS large_bins,
                CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
            FROM (
                SELECT
                    *,
                    sum(row_count) OVER (PARTITION BY class_id, segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
                    sum(row_count) OVER (PARTITION BY class_id, segment_1) AS all_rows,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY class_id, segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
                    run_end - CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END AS run_start,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY class_id, segment_1) AS all_size
                FROM liftsql_spans_0
            ) AS summed
        ),
        liftsql_examined AS (
            SELECT
                *,
                greatest(CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_start - nudge) / (small_size + 1), ((run_start - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_start - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_start - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END, 1)
                < CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_end - nudge) / (small_size + 1), ((run_end - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_end - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_end - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END AS must_open
            FROM liftsql_positioned
        )
        SELECT DISTINCT
            class_id, segment_1, total_weight, total_actual, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.class_id, scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        sum(weight_value * forecast) AS total_predicted,
        CASE
            WHEN intervals THEN sum(weight_value * weight_value * exposure_value * exposure_value)
            ELSE 0e0
        END AS squared_weight,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * exposure_value) ELSE 0e0 END AS squared_cross,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome * outcome) ELSE 0e0 END AS squared_actual,
        CASE WHEN intervals THEN sum(weight_value * weight_value * outcome) ELSE 0e0 END AS squared_events,
        CASE WHEN intervals THEN sum(weight_value * weight_value * exposure_value) ELSE 0e0 END AS squared_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        class_id, segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.class_id IS NOT DISTINCT FROM opened.class_id
        AND scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value + 0 * all_scores_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.class_id, scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * total_weight)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    OR abs(sum(side * total_actual)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, total_weight, total_actual FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, total_weight, total_actual FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.class_id IS NOT DISTINCT FROM opened.class_id
        AND kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- What one more scan must look for.
liftsql_wanted AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        SELECT 1 AS is_wanted
        FROM liftsql_spans_1
        GROUP BY class_id, segment_1
        HAVING intervals
        LIMIT 1
    ) AS liftsql_few
),
-- What that scan finds.
liftsql_found AS MATERIALIZED (
    SELECT
        class_id, segment_1,
        count(*) AS rows_found,
        max(abs(outcome - floor(outcome + 0.5e0))) AS fraction,
        bool_or(typeof(liftsql_exposure) <> '"NULL"') AS has_exposure,
        min(outcome) AS lowest_actual,
        max(outcome) AS highest_actual,
        sum(outcome) AS plain_actual,
        sum(outcome * outcome) AS plain_squares,
        sum((outcome - forecast) * (outcome - forecast)) AS plain_misses,
        sum(weight_value * weight_value * forecast) AS poisson_variance,
        sum(weight_value * weight_value * (outcome - forecast) * exposure_value) AS miss_cross,
        sum(weight_value * weight_value * exposure_value * exposure_value) AS weight_squares,
        sum(weight_value * forecast * exposure_value) AS predicted_if_rate,
        sum(weight_value * weight_value * (outcome - forecast) * (outcome - forecast)) AS miss_squares,
        sum(weight_value * weight_value * forecast * forecast) AS forecast_squares
    FROM liftsql_rows
    WHERE is_usable AND EXISTS (SELECT 1 FROM liftsql_wanted)
    GROUP BY class_id, segment_1
),
-- One row per span, with the stretch that it covers.
liftsql_positioned AS (
    SELECT
        *,
        CAST(bins AS DOUBLE) AS bin_count,
        floor(all_size / bin_count) AS small_size,
        all_size - small_size * bin_count AS large_bins,
        CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
    FROM (
        SELECT
            *,
            sum(row_count) OVER (PARTITION BY class_id, segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
            sum(row_count) OVER (PARTITION BY class_id, segment_1) AS all_rows,
            sum(CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END) OVER (PARTITION BY class_id, segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
            run_end - CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END AS run_start,
            sum(CASE
                WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                WHEN binning = 'weight' THEN total_weight
                ELSE row_count
            END) OVER (PARTITION BY class_id, segment_1) AS all_size
        FROM liftsql_spans_1
    ) AS summed
),
-- One row per span, with the bins that it reaches. Only a span of one score can reach several.
liftsql_placed AS (
    SELECT
        *,
        CASE WHEN ties = 'keep' THEN (run_start + run_end) / 2 ELSE run_end END AS anchor,
        CASE
            WHEN binning = 'rows'
                THEN ceil(greatest((anchor - nudge) / (small_size + 1), ((anchor - nudge) - large_bins) / nullif(small_size, 0)))
            ELSE least(greatest(ceil(CASE
                WHEN binning = 'quantile' THEN (ceil(anchor - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                ELSE (anchor - nudge) * bin_count / nullif(all_size, 0)
            END), 1), bin_count)
        END AS last_bin,
        CASE
            WHEN ties = 'keep' THEN last_bin
            ELSE least(CASE
                WHEN binning = 'rows'
                    THEN ceil(greatest((run_start + nudge) / (small_size + 1), ((run_start + nudge) - large_bins) / nullif(small_size, 0)))
                ELSE least(greatest(ceil(CASE
                    WHEN binning = 'quantile' THEN (ceil(run_start + nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                    ELSE (run_start + nudge) * bin_count / nullif(all_size, 0)
                END), 1), bin_count)
            END, last_bin)
        END AS first_bin
    FROM liftsql_positioned
),
-- One row per stretch of spans that reach the same bins.
liftsql_stretches AS (
    SELECT
        class_id, segment_1,
        first_bin,
        last_bin,
        min(score_min) AS score_min,
        max(score_max) AS score_max,
        min(run_start) AS run_start,
        max(run_end) AS run_end,
        any_value(COLUMNS(['all_size', 'bin_count', 'small_size', 'large_bins', 'nudge'])),
        sum(COLUMNS('^(row_count|total_.*|squared_.*)$'))
    FROM liftsql_placed
    GROUP BY class_id, segment_1, first_bin, last_bin
),
-- One row per stretch and bin: `overlap` of the stretch's `extent` falls in the bin.
liftsql_parts AS (
    SELECT
        *,
        CASE WHEN k < last_bin THEN CASE
            WHEN binning = 'rows' THEN k * small_size + least(k, large_bins)
            WHEN binning = 'quantile' THEN floor(k * (all_size - 1) / bin_count) + 1
            ELSE k * all_size / bin_count
        END ELSE run_end END AS part_end,
        CASE WHEN k > first_bin THEN CASE
            WHEN binning = 'rows' THEN (k - 1) * small_size + least((k - 1), large_bins)
            WHEN binning = 'quantile' THEN floor((k - 1) * (all_size - 1) / bin_count) + 1
            ELSE (k - 1) * all_size / bin_count
        END ELSE run_start END AS part_start,
        CASE WHEN first_bin < last_bin THEN part_end - part_start ELSE 1 END AS overlap,
        CASE WHEN first_bin < last_bin THEN run_end - run_start ELSE 1 END AS extent
    FROM (
        SELECT *, unnest(generate_series(CAST(first_bin AS BIGINT), CAST(last_bin AS BIGINT))) AS k
        FROM liftsql_stretches
    ) AS reached
),
-- One row per bin that holds anything.
liftsql_bins AS (
    SELECT
        class_id, segment_1,
        k,
        any_value(CAST(CASE WHEN descending THEN bin_count + 1 - k ELSE k END AS BIGINT)) AS bin,
        min(score_min) AS score_min,
        max(score_max) AS score_max,
        sum(COLUMNS('^(row_count|total_.*|squared_.*)$') * overlap / extent)
    FROM liftsql_parts
    WHERE overlap > 0
    GROUP BY class_id, segment_1, k
),
liftsql_overall AS (
    SELECT
        class_id, segment_1,
        (sum(squared_actual)) / nullif(sum(total_actual), 0) AS typical_cost,
        sum(row_count) AS all_rows,
        sum(total_weight) AS all_weight,
        sum(total_actual) AS all_actual
    FROM liftsql_spans_1
    GROUP BY class_id, segment_1
),
liftsql_judged AS (
    SELECT
        overall.*,
        target_kind,
        CASE WHEN rows_found > 0 AND rows_found <> all_rows THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.' END AS problem
    FROM liftsql_overall AS overall
    LEFT JOIN (
        SELECT
            *,
            -- Whole amounts are not counts: they scatter far more than Poisson's law allows.
            CASE
                WHEN bool_and(fraction = 0 AND lowest_actual >= 0 AND highest_actual <= 1 AND NOT has_exposure) OVER ()
                    THEN 'binary'
                WHEN
                    -- A rate times its exposure is whole only up to rounding.
                    bool_and(fraction < 1e-4 AND lowest_actual >= 0 AND highest_actual < 100.5) OVER ()
                    AND 2 * sum(plain_actual) OVER () >= least(
                        sum(plain_misses) OVER (),
                        sum(plain_squares) OVER () - pow(sum(plain_actual) OVER (), 2) / sum(rows_found) OVER ()
                    )
                    THEN 'count'
                WHEN min(lowest_actual) OVER () = 0 THEN 'cost'
                ELSE 'amount'
            END AS target_kind
        FROM liftsql_found
    ) AS found ON overall.class_id IS NOT DISTINCT FROM found.class_id
    AND overall.segment_1 IS NOT DISTINCT FROM found.segment_1
),
liftsql_cumulated AS (
    SELECT
        binned.*,
        judged.* EXCLUDE (class_id, segment_1),
        sum(total_actual) OVER downward AS actual_from_top,
        sum(total_weight) OVER downward AS weight_from_top
    FROM liftsql_bins AS binned
    INNER JOIN liftsql_judged AS judged ON binned.class_id IS NOT DISTINCT FROM judged.class_id
    AND binned.segment_1 IS NOT DISTINCT FROM judged.segment_1
    WINDOW downward AS (PARTITION BY binned.class_id, binned.segment_1 ORDER BY k DESC ROWS UNBOUNDED PRECEDING)
),
liftsql_answer AS (
    SELECT
        *,
        total_weight / nullif(all_weight, 0) AS weight_share,
        (mean_actual * all_weight) / nullif(all_actual, 0) AS lift,
        actual_from_top / nullif(all_actual, 0) AS cumulative_gain,
        (cumulative_gain * all_weight) / nullif(weight_from_top, 0) AS cumulative_lift
    FROM (
        SELECT
            *,
            CASE WHEN mean_actual = 0 AND target_kind <> 'amount' THEN 0 ELSE (mean_actual + grain / 2 - reach) / shrink END AS actual_low,
            CASE WHEN mean_actual = 1 AND target_kind = 'binary' THEN 1 ELSE (mean_actual + grain / 2 + reach) / shrink END AS actual_high
        FROM (
            SELECT
                *,
                CASE target_kind WHEN 'binary' THEN 1 + grain ELSE 1 END AS shrink,
                CASE target_kind
                    WHEN 'binary' THEN sqrt(abs(grain * mean_actual * (1 - mean_actual) + grain * grain / 4))
                    WHEN 'amount' THEN 1.959963984540054e0 * sqrt(variance) / nullif(total_weight, 0)
                    ELSE sqrt(abs(grain * mean_actual + grain * grain / 4))
                END AS reach
            FROM (
                SELECT
                    *,
                    least(typical_weight, 2 * squared_events / nullif(total_actual, 0)) AS event_weight_added,
                    (squared_events + pow(event_weight_added, 2)) / nullif(total_actual + event_weight_added, 0) AS event_weight,
                    least(typical_cost, 2 * variance / nullif(total_actual, 0)) AS event_cost_added,
                    (variance + pow(event_cost_added, 2)) / nullif(total_actual + event_cost_added, 0) AS event_cost,
                    pow(1.959963984540054e0, 2) / nullif(total_weight, 0) * CASE target_kind
                        WHEN 'binary' THEN (1 - mean_actual) * event_weight + mean_actual * other_weight
                        WHEN 'count' THEN event_weight
                        WHEN 'cost' THEN event_cost
                        ELSE 0
                    END AS grain
                FROM (
                    SELECT
                        *,
                        squared_exposure / nullif(total_weight, 0) AS typical_weight,
                        CASE
                            WHEN mean_actual < 1 - 1e-12 THEN (squared_exposure - squared_events) / (total_weight - total_actual)
                            ELSE typical_weight
                        END AS other_weight,
                        abs(squared_actual - 2 * mean_actual * squared_cross + mean_actual * mean_actual * squared_weight)
                        * CASE WHEN row_count > 1 THEN row_count / (row_count - 1) END AS variance
                    FROM (
                        SELECT
                            *,
                            total_predicted / nullif(total_weight, 0) AS mean_predicted,
                            total_actual / nullif(total_weight, 0) AS mean_actual
                        FROM liftsql_cumulated
                    ) AS averaged
                ) AS spread
            ) AS grained
        ) AS reached
    ) AS measured
)
SELECT
    (SELECT list(class_name ORDER BY class_id ASC) FROM liftsql_classes)[answer.class_id] AS "class",
    answer."bin" AS "bin",
    answer."row_count" AS "row_count",
    answer."total_weight" AS "total_weight",
    answer."weight_share" AS "weight_share",
    answer."score_min" AS "score_min",
    answer."score_max" AS "score_max",
    answer."mean_predicted" AS "mean_predicted",
    answer."mean_actual" AS "mean_actual",
    answer."total_predicted" AS "total_predicted",
    answer."total_actual" AS "total_actual",
    answer."lift" AS "lift",
    answer."cumulative_lift" AS "cumulative_lift",
    answer."cumulative_gain" AS "cumulative_gain",
    answer."total_exposure" AS "total_exposure",
    COLUMNS(lambda name: name = 'rows_skipped' OR (intervals AND name IN ('actual_low', 'actual_high'))),
    answer.actual_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.class_id, skipped.class_id) AS class_id,
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (class_id, segment_1),
        coalesce(skipped.actual_skipped_1, 0e0) AS actual_skipped,
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.class_id IS NOT DISTINCT FROM skipped.class_id
    AND answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.class_id ASC NULLS LAST,
    answer.segment_1 ASC NULLS LAST,
    answer.bin ASC NULLS LAST;

-- drill_down: The source rows with the lowest and the highest scores, or those of one bin.
CREATE OR REPLACE TEMP MACRO drill_down(
    source,
    actual,
    predicted,
    per_side := 100,
    only_bin := NULL,
    bins := 10,
    exposure := NULL,
    binning := 'rows',
    ties := 'share',
    descending := FALSE,
    predicted_is_rate := FALSE,
    actual_is_rate := FALSE,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        exposure AS liftsql_exposure,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1,
        liftsql_row
    FROM query(format(
        'SELECT *, liftsql_read AS liftsql_row, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        CASE
            WHEN typeof(liftsql_exposure) <> '"NULL"' THEN TRY_CAST(liftsql_exposure AS DOUBLE)
            ELSE 1e0
        END AS exposure_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            CASE
                WHEN typeof(liftsql_exposure) <> '"NULL"' AND NOT predicted_is_rate
                    THEN (predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - ((predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - (predicted_1_value / exposure_value))
                ELSE predicted_1_value
            END AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (NOT isnan(TRY_CAST(per_side AS DOUBLE))
                    AND TRY_CAST(per_side AS DOUBLE) = floor(TRY_CAST(per_side AS DOUBLE))
                    AND TRY_CAST(per_side AS DOUBLE) >= 1
                    AND TRY_CAST(per_side AS DOUBLE) <= 100000) IS NOT TRUE
                        THEN 'per_side: must be a whole number from 1 to 100,000, not ' || coalesce(CAST(per_side AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(only_bin AS DOUBLE))
                    AND TRY_CAST(only_bin AS DOUBLE) = floor(TRY_CAST(only_bin AS DOUBLE))
                    AND TRY_CAST(only_bin AS DOUBLE) >= 1
                    AND TRY_CAST(only_bin AS DOUBLE) <= 10000) IS NOT TRUE AND only_bin IS NOT NULL
                        THEN 'only_bin: must be a whole number from 1 to 10,000, not ' || coalesce(CAST(only_bin AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) = floor(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) >= 1
                    AND TRY_CAST(bins AS DOUBLE) <= 10000) IS NOT TRUE
                        THEN 'bins: must be a whole number from 1 to 10,000, not ' || coalesce(CAST(bins AS VARCHAR), 'NULL') || '.'
                    WHEN (binning IN ('rows', 'quantile', 'exposure', 'weight')) IS NOT TRUE
                        THEN 'binning: must be one of rows, quantile, exposure, weight, not ' || coalesce(CAST(binning AS VARCHAR), 'NULL') || '.'
                    WHEN (ties IN ('share', 'keep')) IS NOT TRUE
                        THEN 'ties: must be one of share, keep, not ' || coalesce(CAST(ties AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(descending AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'descending: must be true or false, not ' || coalesce(CAST(descending AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(predicted_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'predicted_is_rate: must be true or false, not ' || coalesce(CAST(predicted_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(actual_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'actual_is_rate: must be true or false, not ' || coalesce(CAST(actual_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN only_bin > bins THEN 'only_bin: must not be more than bins.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_checked USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END AS forecast,
        CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM liftsql_rows AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        sum(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value) FILTER (WHERE is_skipped AND isfinite(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value)) AS actual_skipped_1,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE actual_value IS NULL AND lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))) <> ''
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_exposure AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_exposure
                END IS NOT NULL
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(exposure_value) = CAST('inf' AS DOUBLE)
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value < 0
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is negative'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
                WHEN exposure_value > 0
                AND isfinite(exposure_value)
                AND isfinite(predicted_1_value)
                AND NOT (isfinite(predicted_1_score) OR isinf(predicted_1_score))
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is too large for its exposure'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR positive IS NOT NULL AND sum(total_actual) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per span, with the stretch that it covers.
        liftsql_positioned AS (
            SELECT
                *,
                CAST(bins AS DOUBLE) AS bin_count,
                floor(all_size / bin_count) AS small_size,
                all_size - small_size * bin_count AS large_bins,
                CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
            FROM (
                SELECT
                    *,
                    sum(row_count) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
                    sum(row_count) OVER (PARTITION BY segment_1) AS all_rows,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
                    run_end - CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END AS run_start,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1) AS all_size
                FROM liftsql_spans_0
            ) AS summed
        ),
        liftsql_examined AS (
            SELECT
                *,
                greatest(CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_start - nudge) / (small_size + 1), ((run_start - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_start - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_start - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END, 1)
                < CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_end - nudge) / (small_size + 1), ((run_end - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_end - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_end - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END AS must_open
            FROM liftsql_positioned
        )
        SELECT DISTINCT
            segment_1, total_weight, total_actual, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * total_weight)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    OR abs(sum(side * total_actual)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, total_weight, total_actual FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, total_weight, total_actual FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- What one more scan must look for.
liftsql_wanted AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per span, with the stretch that it covers.
        liftsql_positioned AS (
            SELECT
                *,
                CAST(bins AS DOUBLE) AS bin_count,
                floor(all_size / bin_count) AS small_size,
                all_size - small_size * bin_count AS large_bins,
                CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
            FROM (
                SELECT
                    *,
                    sum(row_count) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
                    sum(row_count) OVER (PARTITION BY segment_1) AS all_rows,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
                    run_end - CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END AS run_start,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1) AS all_size
                FROM liftsql_spans_1
            ) AS summed
        ),
        -- One row per span, with the bins that it reaches. Only a span of one score can reach several.
        liftsql_placed AS (
            SELECT
                *,
                CASE WHEN ties = 'keep' THEN (run_start + run_end) / 2 ELSE run_end END AS anchor,
                CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((anchor - nudge) / (small_size + 1), ((anchor - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(anchor - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (anchor - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END AS last_bin,
                CASE
                    WHEN ties = 'keep' THEN last_bin
                    ELSE least(CASE
                        WHEN binning = 'rows'
                            THEN ceil(greatest((run_start + nudge) / (small_size + 1), ((run_start + nudge) - large_bins) / nullif(small_size, 0)))
                        ELSE least(greatest(ceil(CASE
                            WHEN binning = 'quantile' THEN (ceil(run_start + nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                            ELSE (run_start + nudge) * bin_count / nullif(all_size, 0)
                        END), 1), bin_count)
                    END, last_bin)
                END AS first_bin
            FROM liftsql_positioned
        ),
        liftsql_asked AS (
            SELECT
                placed.*,
                direction,
                CASE
                    WHEN NOT (only_bin IS NOT NULL)
                        THEN least(per_side, all_rows - CASE direction WHEN 1 THEN 0 ELSE per_side END)
                    ELSE all_rows
                END AS quota
            FROM liftsql_placed AS placed
            CROSS JOIN (VALUES (1), (-1)) AS directions (direction)
            WHERE CASE
                WHEN NOT (only_bin IS NOT NULL)
                    THEN CASE direction WHEN 1 THEN rows_through - row_count ELSE all_rows - rows_through END < quota
                ELSE direction = 1 AND CASE WHEN descending THEN bin_count + 1 - only_bin ELSE only_bin END BETWEEN first_bin AND last_bin
            END
        )
        SELECT
            segment_1,
            bucket,
            direction,
            first_bin,
            last_bin,
            min(score_min) AS score_min,
            max(score_max) AS score_max,
            min(run_start) AS run_start,
            max(run_end) AS run_end,
            any_value(COLUMNS(['all_size', 'bin_count', 'small_size', 'large_bins', 'nudge'])),
            sum(row_count) AS stretch_rows,
            any_value(quota) AS quota
        FROM liftsql_asked
        GROUP BY segment_1, bucket, direction, first_bin, last_bin
    ) AS liftsql_few
),
-- What that scan finds.
liftsql_found AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            row_number() OVER (
                PARTITION BY segment_1, direction ORDER BY direction * row_score ASC, direction * row_hash ASC
            ) AS place
        FROM (
            SELECT
                scored.segment_1,
                liftsql_row,
                is_usable,
                CAST(hash(liftsql_row) >> 1 AS BIGINT) AS row_hash,
                CASE WHEN is_usable THEN score END AS row_score,
                CASE
                    WHEN binning = 'exposure' THEN exposure_value
                    WHEN binning = 'weight' THEN weight_value * exposure_value
                    ELSE 1e0
                END AS size,
                forecast / exposure_value AS predicted_per_exposure,
                outcome / exposure_value AS actual_per_exposure,
                direction, quota, first_bin, last_bin, run_start, run_end, all_size, bin_count, small_size, large_bins, nudge
            FROM liftsql_rows AS scored
            INNER JOIN liftsql_wanted AS stretch
                ON scored.segment_1 IS NOT DISTINCT FROM stretch.segment_1
                AND scored.bucket = stretch.bucket AND score BETWEEN score_min AND score_max
        ) AS located
    ) AS counted
    WHERE place <= quota AND (only_bin IS NOT NULL OR place <= per_side)
),
-- One row per row, with its bin.
liftsql_dealt AS (
    SELECT *, first_bin AS k, CASE WHEN is_usable THEN FALSE END AS is_tied
    FROM liftsql_found
    WHERE (first_bin < last_bin) IS NOT TRUE
    UNION ALL
    SELECT
        * EXCLUDE (midpoint),
        least(greatest(CASE
            WHEN binning = 'rows'
                THEN ceil(greatest((midpoint - nudge) / (small_size + 1), ((midpoint - nudge) - large_bins) / nullif(small_size, 0)))
            ELSE least(greatest(ceil(CASE
                WHEN binning = 'quantile' THEN (ceil(midpoint - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                ELSE (midpoint - nudge) * bin_count / nullif(all_size, 0)
            END), 1), bin_count)
        END, first_bin), last_bin) AS k,
        TRUE AS is_tied
    FROM (
        SELECT
            *,
            CASE direction WHEN 1 THEN run_start ELSE run_end END + direction * (
                sum(size) OVER (
                    PARTITION BY segment_1, row_score, direction
                    ORDER BY direction * row_hash ASC ROWS UNBOUNDED PRECEDING
                ) - size / 2
            ) AS midpoint
        FROM liftsql_found
        WHERE first_bin < last_bin
    ) AS shared
),
liftsql_answer AS (
    SELECT
        *,
        CAST(CASE WHEN descending THEN bin_count + 1 - k ELSE k END AS BIGINT) AS bin,
        CASE
            WHEN only_bin IS NOT NULL THEN CAST(NULL AS VARCHAR)
            ELSE CASE WHEN direction = 1 THEN 'low' ELSE 'high' END
        END AS side,
        CASE
            WHEN (SELECT count(*) FROM liftsql_found) <> (
                SELECT sum(expected) FROM (
                    SELECT least(sum(stretch_rows), any_value(quota)) AS expected
                    FROM liftsql_wanted
                    GROUP BY segment_1, direction
                ) AS sides
            ) THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
        END AS problem
    FROM liftsql_dealt
    WHERE (NOT (only_bin IS NOT NULL) OR bin = only_bin)
)
SELECT
    unnest(answer.liftsql_row),
    answer."bin" AS "bin",
    answer."side" AS "side",
    answer."predicted_per_exposure" AS "predicted_per_exposure",
    answer."actual_per_exposure" AS "actual_per_exposure",
    answer."is_tied" AS "is_tied",
    answer.segment_1 AS segment,
FROM liftsql_answer AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST,
    answer.row_score ASC NULLS LAST,
    answer.row_hash ASC NULLS LAST,
    answer.direction DESC NULLS LAST,
    CAST(answer.k AS SMALLINT) ASC NULLS LAST;

-- assign_bins: Every source row with its bin and, given a threshold, the decision.
CREATE OR REPLACE TEMP MACRO assign_bins(
    source,
    actual,
    predicted,
    threshold := NULL,
    bins := 10,
    exposure := NULL,
    binning := 'rows',
    ties := 'share',
    descending := FALSE,
    predicted_is_rate := FALSE,
    actual_is_rate := FALSE,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        exposure AS liftsql_exposure,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1,
        liftsql_row
    FROM query(format(
        'SELECT *, liftsql_read AS liftsql_row, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        CASE
            WHEN typeof(liftsql_exposure) <> '"NULL"' THEN TRY_CAST(liftsql_exposure AS DOUBLE)
            ELSE 1e0
        END AS exposure_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            CASE
                WHEN typeof(liftsql_exposure) <> '"NULL"' AND NOT predicted_is_rate
                    THEN (predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - ((predicted_1_value / exposure_value) * CASE
                        WHEN (typeof(liftsql_predicted_1) = 'FLOAT' OR typeof(liftsql_exposure) = 'FLOAT')
                            THEN 137438953473e0
                        ELSE 8193e0
                    END - (predicted_1_value / exposure_value))
                ELSE predicted_1_value
            END AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (NOT isnan(TRY_CAST(threshold AS DOUBLE))) IS NOT TRUE AND threshold IS NOT NULL
                        THEN 'threshold: must be a number, not ' || coalesce(CAST(threshold AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) = floor(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) >= 1
                    AND TRY_CAST(bins AS DOUBLE) <= 10000) IS NOT TRUE
                        THEN 'bins: must be a whole number from 1 to 10,000, not ' || coalesce(CAST(bins AS VARCHAR), 'NULL') || '.'
                    WHEN (binning IN ('rows', 'quantile', 'exposure', 'weight')) IS NOT TRUE
                        THEN 'binning: must be one of rows, quantile, exposure, weight, not ' || coalesce(CAST(binning AS VARCHAR), 'NULL') || '.'
                    WHEN (ties IN ('share', 'keep')) IS NOT TRUE
                        THEN 'ties: must be one of share, keep, not ' || coalesce(CAST(ties AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(descending AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'descending: must be true or false, not ' || coalesce(CAST(descending AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(predicted_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'predicted_is_rate: must be true or false, not ' || coalesce(CAST(predicted_is_rate AS VARCHAR), 'NULL') || '.'
                    WHEN (TRY_CAST(actual_is_rate AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'actual_is_rate: must be true or false, not ' || coalesce(CAST(actual_is_rate AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                bool_or(typeof(liftsql_predicted_1) = 'FLOAT') AS predicted_1_is_float,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_checked USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN predicted_is_rate THEN predicted_1_value * exposure_value ELSE predicted_1_value END AS forecast,
        CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM liftsql_rows AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        sum(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value) FILTER (WHERE is_skipped AND isfinite(CASE WHEN actual_is_rate THEN actual_value * exposure_value ELSE actual_value END * weight_value)) AS actual_skipped_1,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE actual_value IS NULL AND lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))) <> ''
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_exposure AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_exposure
                END IS NOT NULL
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(exposure_value) = CAST('inf' AS DOUBLE)
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is infinite'
                WHEN exposure_value < 0
                    THEN 'exposure: the column holds ''' || left(CAST(liftsql_exposure AS VARCHAR), 80) || ''', which is negative'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
                WHEN exposure_value > 0
                AND isfinite(exposure_value)
                AND isfinite(predicted_1_value)
                AND NOT (isfinite(predicted_1_score) OR isinf(predicted_1_score))
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is too large for its exposure'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR positive IS NOT NULL AND sum(total_actual) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per span, with the stretch that it covers.
        liftsql_positioned AS (
            SELECT
                *,
                CAST(bins AS DOUBLE) AS bin_count,
                floor(all_size / bin_count) AS small_size,
                all_size - small_size * bin_count AS large_bins,
                CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
            FROM (
                SELECT
                    *,
                    sum(row_count) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
                    sum(row_count) OVER (PARTITION BY segment_1) AS all_rows,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
                    run_end - CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END AS run_start,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1) AS all_size
                FROM liftsql_spans_0
            ) AS summed
        ),
        liftsql_examined AS (
            SELECT
                *,
                greatest(CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_start - nudge) / (small_size + 1), ((run_start - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_start - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_start - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END, 1)
                < CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((run_end - nudge) / (small_size + 1), ((run_end - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(run_end - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (run_end - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END AS must_open
            FROM liftsql_positioned
        )
        SELECT DISTINCT
            segment_1, total_weight, total_actual, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(weight_value * exposure_value) AS total_weight,
        sum(weight_value * outcome) AS total_actual,
        sum(CASE WHEN typeof(liftsql_exposure) <> '"NULL"' THEN exposure_value ELSE CAST(NULL AS DOUBLE) END) AS total_exposure,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE isfinite(actual_value)
        AND (abs(weight_value) - weight_value) + 0 * exposure_value = 0
        AND exposure_value > 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * total_weight)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    OR abs(sum(side * total_actual)) - 1e-8 * sum(abs(total_weight) + abs(total_actual)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, total_weight, total_actual FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, total_weight, total_actual FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- What one more scan must look for.
liftsql_wanted AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per span, with the stretch that it covers.
        liftsql_positioned AS (
            SELECT
                *,
                CAST(bins AS DOUBLE) AS bin_count,
                floor(all_size / bin_count) AS small_size,
                all_size - small_size * bin_count AS large_bins,
                CASE WHEN binning IN ('exposure', 'weight') THEN 1e-11 * all_size ELSE 0.25e0 END AS nudge
            FROM (
                SELECT
                    *,
                    sum(row_count) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS rows_through,
                    sum(row_count) OVER (PARTITION BY segment_1) AS all_rows,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1 ORDER BY score_min ASC ROWS UNBOUNDED PRECEDING) AS run_end,
                    run_end - CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END AS run_start,
                    sum(CASE
                        WHEN binning = 'exposure' THEN coalesce(total_exposure, row_count)
                        WHEN binning = 'weight' THEN total_weight
                        ELSE row_count
                    END) OVER (PARTITION BY segment_1) AS all_size
                FROM liftsql_spans_1
            ) AS summed
        ),
        -- One row per span, with the bins that it reaches. Only a span of one score can reach several.
        liftsql_placed AS (
            SELECT
                *,
                CASE WHEN ties = 'keep' THEN (run_start + run_end) / 2 ELSE run_end END AS anchor,
                CASE
                    WHEN binning = 'rows'
                        THEN ceil(greatest((anchor - nudge) / (small_size + 1), ((anchor - nudge) - large_bins) / nullif(small_size, 0)))
                    ELSE least(greatest(ceil(CASE
                        WHEN binning = 'quantile' THEN (ceil(anchor - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                        ELSE (anchor - nudge) * bin_count / nullif(all_size, 0)
                    END), 1), bin_count)
                END AS last_bin,
                CASE
                    WHEN ties = 'keep' THEN last_bin
                    ELSE least(CASE
                        WHEN binning = 'rows'
                            THEN ceil(greatest((run_start + nudge) / (small_size + 1), ((run_start + nudge) - large_bins) / nullif(small_size, 0)))
                        ELSE least(greatest(ceil(CASE
                            WHEN binning = 'quantile' THEN (ceil(run_start + nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                            ELSE (run_start + nudge) * bin_count / nullif(all_size, 0)
                        END), 1), bin_count)
                    END, last_bin)
                END AS first_bin
            FROM liftsql_positioned
        )
        SELECT
            segment_1,
            bucket,
            direction,
            first_bin,
            last_bin,
            min(score_min) AS score_min,
            max(score_max) AS score_max,
            min(run_start) AS run_start,
            max(run_end) AS run_end,
            any_value(COLUMNS(['all_size', 'bin_count', 'small_size', 'large_bins', 'nudge'])),
            sum(row_count) AS stretch_rows,
            any_value(quota) AS quota
        FROM (SELECT *, 1 AS direction, 0 AS quota FROM liftsql_placed) AS upward
        GROUP BY segment_1, bucket, direction, first_bin, last_bin
    ) AS liftsql_few
),
-- One row per row of the slice, skipped ones too.
liftsql_located AS NOT MATERIALIZED (
    SELECT
        scored.segment_1,
        liftsql_row,
        is_usable,
        CAST(hash(liftsql_row) >> 1 AS BIGINT) AS row_hash,
        CASE WHEN is_usable THEN score END AS row_score,
        CASE
            WHEN binning = 'exposure' THEN exposure_value
            WHEN binning = 'weight' THEN weight_value * exposure_value
            ELSE 1e0
        END AS size,
        CASE WHEN is_usable THEN predicted_1_value >= CASE
            WHEN typeof(liftsql_predicted_1) = 'FLOAT'
                THEN coalesce(CAST(TRY_CAST(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE) AS FLOAT) AS DOUBLE), TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE))
            ELSE TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)
        END END AS flagged,
        direction, quota, first_bin, last_bin, run_start, run_end, all_size, bin_count, small_size, large_bins, nudge
    FROM liftsql_rows AS scored
    LEFT JOIN liftsql_wanted AS stretch
        ON scored.segment_1 IS NOT DISTINCT FROM stretch.segment_1
        AND scored.bucket = stretch.bucket AND score BETWEEN score_min AND score_max
),
-- One row per row, with its bin.
liftsql_dealt AS (
    SELECT *, first_bin AS k, CASE WHEN is_usable THEN FALSE END AS is_tied
    FROM liftsql_located
    WHERE (first_bin < last_bin) IS NOT TRUE
    UNION ALL
    SELECT
        * EXCLUDE (midpoint),
        least(greatest(CASE
            WHEN binning = 'rows'
                THEN ceil(greatest((midpoint - nudge) / (small_size + 1), ((midpoint - nudge) - large_bins) / nullif(small_size, 0)))
            ELSE least(greatest(ceil(CASE
                WHEN binning = 'quantile' THEN (ceil(midpoint - nudge) - 1) * bin_count / nullif(all_size - 1, 0)
                ELSE (midpoint - nudge) * bin_count / nullif(all_size, 0)
            END), 1), bin_count)
        END, first_bin), last_bin) AS k,
        TRUE AS is_tied
    FROM (
        SELECT
            *,
            CASE direction WHEN 1 THEN run_start ELSE run_end END + direction * (
                sum(size) OVER (
                    PARTITION BY segment_1, row_score, direction
                    ORDER BY direction * row_hash ASC ROWS UNBOUNDED PRECEDING
                ) - size / 2
            ) AS midpoint
        FROM liftsql_located
        WHERE first_bin < last_bin
    ) AS shared
),
liftsql_answer AS (
    SELECT
        *,
        CAST(CASE WHEN descending THEN bin_count + 1 - k ELSE k END AS BIGINT) AS bin,
        CASE WHEN is_usable AND k IS NULL THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.' END AS problem
    FROM liftsql_dealt
)
SELECT
    unnest(answer.liftsql_row),
    answer."bin" AS "bin",
    answer."is_tied" AS "is_tied",
    answer."flagged" AS "flagged",
    answer.segment_1 AS segment,
FROM liftsql_answer AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST,
    answer.row_score ASC NULLS LAST,
    answer.row_hash ASC NULLS LAST,
    CAST(answer.k AS SMALLINT) ASC NULLS LAST;

-- confusion_matrix: Counts, profit and rates at a threshold, or at each of several.
CREATE OR REPLACE TEMP MACRO confusion_matrix(
    source,
    actual,
    predicted,
    threshold := 0.5,
    payoff := { 'tp': 1, 'fp': (-1), 'fn': (-1), 'tn': 1 },
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        struct_extract(payoff, 'tp') AS liftsql_tp_1,
        struct_extract(payoff, 'fp') AS liftsql_fp_1,
        struct_extract(payoff, 'fn') AS liftsql_fn_1,
        struct_extract(payoff, 'tn') AS liftsql_tn_1,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        TRY_CAST(liftsql_tp_1 AS DOUBLE) AS tp_1_value,
        TRY_CAST(liftsql_fp_1 AS DOUBLE) AS fp_1_value,
        TRY_CAST(liftsql_fn_1 AS DOUBLE) AS fn_1_value,
        TRY_CAST(liftsql_tn_1 AS DOUBLE) AS tn_1_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            predicted_1_value AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (len(coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)])) BETWEEN 1 AND 10000 AND list_count(coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)])) = len(coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]))
                    AND NOT isnan(list_max(coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)])))) IS NOT TRUE
                        THEN 'threshold: must be a number, or a list of 1 to 10,000 numbers, not ' || coalesce(CAST(threshold AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                bool_or(typeof(liftsql_predicted_1) = 'FLOAT') AS predicted_1_is_float,
                min(tp_1_value) AS usual_tp,
                min(fp_1_value) AS usual_fp,
                min(fn_1_value) AS usual_fn,
                min(tn_1_value) AS usual_tn,
                NOT bool_or(typeof(liftsql_segment_1) <> '"NULL"')
                AND min(actual_value) >= 0
                AND max(tp_1_value) = usual_tp
                AND max(fp_1_value) = usual_fp
                AND max(fn_1_value) = usual_fn
                AND max(tn_1_value) = usual_tn
                AS is_usual,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_checked USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CAST(actual_value > 0 AS DOUBLE) AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE
            WHEN is_usable
                THEN CASE
                    WHEN len(coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)])) = 1
                        THEN TRY_CAST(CAST(score >= CASE
                            WHEN predicted_1_is_float
                                THEN coalesce(CAST(TRY_CAST((coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]))[1] AS FLOAT) AS DOUBLE), (coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]))[1])
                            ELSE (coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]))[1]
                        END AS INTEGER) AS UTINYINT)
                    ELSE cell
                END
        END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket, if the call seems a simple one. A row that proves otherwise gets a huge bucket.
liftsql_tried AS MATERIALIZED (
    SELECT
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        0e0 AS lowest_label,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT
            * EXCLUDE (outcome, bucket),
            actual_value AS outcome,
            CASE
                WHEN len(coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)])) = 1
                    THEN TRY_CAST(CAST(score >= CASE
                        WHEN predicted_1_is_float
                            THEN coalesce(CAST(TRY_CAST((coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]))[1] AS FLOAT) AS DOUBLE), (coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]))[1])
                        ELSE (coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]))[1]
                    END AS INTEGER) AS UTINYINT)
                ELSE cell
            END + 1e308 * (1e308 * (
                abs(tp_1_value - usual_tp) +
                abs(fp_1_value - usual_fp) +
                abs(fn_1_value - usual_fn) +
                abs(tn_1_value - usual_tn) +
                (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value
                + abs(actual_value * actual_value - actual_value)
                + 0 * predicted_1_score
            )) AS bucket
        FROM liftsql_rows
        WHERE is_usual
    ) AS scored
    GROUP BY bucket
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    WITH liftsql_trial AS MATERIALIZED (SELECT max(bucket) < 1e290 AS has_held FROM liftsql_tried)
    SELECT
        tried.*,
        positives * (usual_tp - usual_fn) + negatives * (usual_fp - usual_tn) AS gain_1,
        positives * abs(usual_tp - usual_fn) + negatives * abs(usual_fp - usual_tn) AS swing_1,
        positives * usual_fn + negatives * usual_tn AS base_1,
        positives * (abs(usual_tp) + abs(usual_fn)) + negatives * (abs(usual_fp) + abs(usual_tn)) AS scale_1,
        NULL AS segment_1
    FROM liftsql_tried AS tried
    CROSS JOIN liftsql_bounds
    WHERE (SELECT has_held FROM liftsql_trial)
    UNION ALL BY NAME
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (SELECT * FROM liftsql_rows WHERE (SELECT has_held IS NOT TRUE FROM liftsql_trial)) AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE (
                        actual_value IS NULL AND lower(trim(CAST(CASE
                            WHEN liftsql_is_csv
                            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                                THEN NULL
                            ELSE liftsql_actual
                        END AS VARCHAR))) <> ''
                        OR actual_value NOT IN (-1, 0, 1) AND isfinite(actual_value)
                    )
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tp_1
                END IS NOT NULL
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fp_1
                END IS NOT NULL
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fn_1
                END IS NOT NULL
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tn_1
                END IS NOT NULL
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR min(lowest_label) < 0 OR positive IS NOT NULL AND sum(positives) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
                    THEN 'actual: the column holds ''' || '-1'' and ''0''. Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        liftsql_thresholds AS (
            SELECT
                place,
                shown,
                CASE
                    WHEN predicted_1_is_float THEN coalesce(CAST(TRY_CAST(shown AS FLOAT) AS DOUBLE), shown)
                    ELSE shown
                END AS cutoff
            FROM (SELECT unnest(list) AS shown, unnest(generate_series(1, len(list))) AS place FROM (SELECT coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]) AS list)) AS given
            CROSS JOIN liftsql_bounds
        ),
        liftsql_examined AS (
            SELECT held.*, TRUE AS must_open
            FROM liftsql_spans_0 AS held
            SEMI JOIN liftsql_thresholds AS wanted
                ON TRUE AND cutoff > score_min AND cutoff <= score_max
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
liftsql_thresholds AS (
    SELECT
        place,
        shown,
        CASE
            WHEN predicted_1_is_float THEN coalesce(CAST(TRY_CAST(shown AS FLOAT) AS DOUBLE), shown)
            ELSE shown
        END AS cutoff
    FROM (SELECT unnest(list) AS shown, unnest(generate_series(1, len(list))) AS place FROM (SELECT coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE[]), [TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE)]) AS list)) AS given
    CROSS JOIN liftsql_bounds
),
-- One row per segment.
liftsql_totals AS MATERIALIZED (
    SELECT
        segment_1,
        sum(gain_1) AS all_gain_1,
        sum(base_1) AS all_base_1,
        sum(scale_1) AS all_scale_1,
        min(if(positives > 0, score_min, NULL)) AS lowest_positive,
        min(if(negatives > 0, score_min, NULL)) AS lowest_negative,
        sum(positives) AS all_positives,
        sum(negatives) AS all_negatives
    FROM liftsql_spans_1
    GROUP BY segment_1
),
-- One row per candidate, with all that it flags.
liftsql_running AS (
    SELECT
        *,
        coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
        sum(negatives) OVER downward AS fp,
        sum(row_count) OVER downward AS rows_through,
        sum(positives) OVER downward AS tp
    FROM (
        SELECT * FROM liftsql_spans_1
        UNION ALL BY NAME
        SELECT
            totals.segment_1,
            marks.*,
            cutoff AS score_min,
            0e0 AS row_count,
            0e0 AS positives,
            0e0 AS negatives
        FROM liftsql_totals AS totals
        INNER JOIN liftsql_thresholds AS marks ON TRUE
    ) AS with_empty
    WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC, row_count DESC ROWS UNBOUNDED PRECEDING)
),
liftsql_candidates AS (
    SELECT
        * EXCLUDE (totals.segment_1),
        -- Below a class's last row none of it is left, whatever rounding says.
        CASE WHEN score_min > lowest_positive THEN abs(all_positives - tp) ELSE 0e0 END AS fn,
        CASE WHEN score_min > lowest_negative THEN abs(all_negatives - fp) ELSE 0e0 END AS tn,
        all_positives + all_negatives AS all_weight,
        (gain_through_1) AS net_gain
    FROM liftsql_running AS running
    INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
),
liftsql_answer AS (
    SELECT
        segment_1,
        shown AS threshold,
        CAST(rows_through AS BIGINT) AS rows_flagged,
        (tp + fp) / nullif((tp + fp) + (fn + tn), 0) AS share_flagged,
        tp,
        fp,
        fn,
        tn,
        (all_base_1 + gain_through_1) AS total_profit,
        total_profit / nullif(all_weight, 0) AS average_profit,
        tp / nullif(tp + fn, 0) AS tpr,
        fp / nullif(fp + tn, 0) AS fpr,
        tn / nullif(fp + tn, 0) AS tnr,
        tp / nullif(tp + fp, 0) AS "precision",
        tn / nullif(tn + fn, 0) AS npv,
        (tp + tn) / nullif((tp + fp) + (fn + tn), 0) AS accuracy,
        (2 * tp) / nullif(2 * tp + fp + fn, 0) AS f1,
        (tp * tn - fp * fn) / nullif(sqrt((tp + fp) * (tn + fn)) * sqrt((tp + fn) * (tn + fp)), 0) AS mcc,
        (tp * all_weight) / nullif((tp + fp) * all_positives, 0) AS lift,
        (tn * all_weight) / nullif((tn + fn) * all_negatives, 0) AS lift_negative,
        -- Net benefit reads the threshold as a probability.
        CASE
            WHEN shown >= 0 AND shown < 1
                THEN (tp - fp * shown / (1 - shown)) / nullif(all_weight, 0)
        END AS net_benefit,
        CASE WHEN NOT isfinite(total_profit) THEN 'payoff: the total profit is too large for a double. Scale the payoff down.' END AS problem,
        place
    FROM liftsql_candidates
    WHERE place IS NOT NULL
)
SELECT
    answer."threshold" AS "threshold",
    answer."rows_flagged" AS "rows_flagged",
    answer."share_flagged" AS "share_flagged",
    answer."tp" AS "tp",
    answer."fp" AS "fp",
    answer."fn" AS "fn",
    answer."tn" AS "tn",
    answer."total_profit" AS "total_profit",
    answer."average_profit" AS "average_profit",
    answer."tpr" AS "tpr",
    answer."fpr" AS "fpr",
    answer."tnr" AS "tnr",
    answer."precision" AS "precision",
    answer."npv" AS "npv",
    answer."accuracy" AS "accuracy",
    answer."f1" AS "f1",
    answer."mcc" AS "mcc",
    answer."lift" AS "lift",
    answer."lift_negative" AS "lift_negative",
    answer."net_benefit" AS "net_benefit",
    answer.rows_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST,
    answer.place ASC NULLS LAST;

-- profit_curve: Profit at each threshold, highest threshold first.
CREATE OR REPLACE TEMP MACRO profit_curve(
    source,
    actual,
    predicted,
    payoff := { 'tp': 1, 'fp': (-1), 'fn': (-1), 'tn': 1 },
    points := 500,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        struct_extract(payoff, 'tp') AS liftsql_tp_1,
        struct_extract(payoff, 'fp') AS liftsql_fp_1,
        struct_extract(payoff, 'fn') AS liftsql_fn_1,
        struct_extract(payoff, 'tn') AS liftsql_tn_1,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        TRY_CAST(liftsql_tp_1 AS DOUBLE) AS tp_1_value,
        TRY_CAST(liftsql_fp_1 AS DOUBLE) AS fp_1_value,
        TRY_CAST(liftsql_fn_1 AS DOUBLE) AS fn_1_value,
        TRY_CAST(liftsql_tn_1 AS DOUBLE) AS tn_1_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            predicted_1_value AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (NOT isnan(TRY_CAST(points AS DOUBLE))
                    AND TRY_CAST(points AS DOUBLE) = floor(TRY_CAST(points AS DOUBLE))
                    AND TRY_CAST(points AS DOUBLE) >= 3) IS NOT TRUE AND points IS NOT NULL AND CAST(points AS VARCHAR) <> 'all'
                        THEN 'points: must be a whole number of at least 3, or all, not ' || coalesce(CAST(points AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score), 0e0), 1e290) AS low_1,
                coalesce(-min(-predicted_1_score), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                min(tp_1_value) AS usual_tp,
                min(fp_1_value) AS usual_fp,
                min(fn_1_value) AS usual_fn,
                min(tn_1_value) AS usual_tn,
                NOT bool_or(typeof(liftsql_segment_1) <> '"NULL"')
                AND min(actual_value) >= 0
                AND max(tp_1_value) = usual_tp
                AND max(fp_1_value) = usual_fp
                AND max(fn_1_value) = usual_fn
                AND max(tn_1_value) = usual_tn
                AS is_usual,
                count(*) AS rows_probed
            FROM liftsql_checked
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CAST(actual_value > 0 AS DOUBLE) AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 17592186044417e0 - (odds * 17592186044417e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket, if the call seems a simple one. A row that proves otherwise gets a huge bucket.
liftsql_tried AS MATERIALIZED (
    SELECT
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        0e0 AS lowest_label,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT
            * EXCLUDE (outcome, bucket),
            actual_value AS outcome,
            cell + 1e308 * (1e308 * (
                abs(tp_1_value - usual_tp) +
                abs(fp_1_value - usual_fp) +
                abs(fn_1_value - usual_fn) +
                abs(tn_1_value - usual_tn) +
                (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value
                + abs(actual_value * actual_value - actual_value)
            )) AS bucket
        FROM liftsql_rows
        WHERE is_usual
    ) AS scored
    GROUP BY bucket
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    WITH liftsql_trial AS MATERIALIZED (SELECT max(bucket) < 1e290 AS has_held FROM liftsql_tried)
    SELECT
        tried.*,
        positives * (usual_tp - usual_fn) + negatives * (usual_fp - usual_tn) AS gain_1,
        positives * abs(usual_tp - usual_fn) + negatives * abs(usual_fp - usual_tn) AS swing_1,
        positives * usual_fn + negatives * usual_tn AS base_1,
        positives * (abs(usual_tp) + abs(usual_fn)) + negatives * (abs(usual_fp) + abs(usual_tn)) AS scale_1,
        NULL AS segment_1
    FROM liftsql_tried AS tried
    CROSS JOIN liftsql_bounds
    WHERE (SELECT has_held FROM liftsql_trial)
    UNION ALL BY NAME
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (SELECT * FROM liftsql_rows WHERE (SELECT has_held IS NOT TRUE FROM liftsql_trial)) AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE (
                        actual_value IS NULL AND lower(trim(CAST(CASE
                            WHEN liftsql_is_csv
                            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                                THEN NULL
                            ELSE liftsql_actual
                        END AS VARCHAR))) <> ''
                        OR actual_value NOT IN (-1, 0, 1) AND isfinite(actual_value)
                    )
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tp_1
                END IS NOT NULL
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fp_1
                END IS NOT NULL
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fn_1
                END IS NOT NULL
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tn_1
                END IS NOT NULL
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR min(lowest_label) < 0 OR positive IS NOT NULL AND sum(positives) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
                    THEN 'actual: the column holds ''' || '-1'' and ''0''. Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(scale_1) AS all_scale_1,
                count(*) AS span_count,
                min(score_min) AS lowest_score,
                max(score_max) AS highest_score,
                sum(row_count) AS all_rows,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_0
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                lead(bucket) OVER downward AS next_bucket,
                lag(score_min) OVER downward AS score_above,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_0
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain + ((swing_1 - gain_1) / 2) AS best_case,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    (
                        best_cutoff IS NULL
                        OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                        OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                    )
                    OR (
                        (
                            NOT (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) IS NOT NULL)
                            OR span_count < TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
                        )
                        OR all_rows <= 10 * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
                        OR floor(rows_through * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows) > floor((rows_through - row_count) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows)
                        AND sum(row_count) OVER (PARTITION BY segment_1, bucket) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) > 4 * all_rows
                    )
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each part of their width.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, span_low, floor((score / 2 - span_low / 2) / (span_high / 2 - span_low / 2) * 64)
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_2 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(scale_1) AS all_scale_1,
                count(*) AS span_count,
                min(score_min) AS lowest_score,
                max(score_max) AS highest_score,
                sum(row_count) AS all_rows,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_1
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                lead(bucket) OVER downward AS next_bucket,
                lag(score_min) OVER downward AS score_above,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_1
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain + ((swing_1 - gain_1) / 2) AS best_case,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    (
                        best_cutoff IS NULL
                        OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                        OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                    )
                    OR (
                        (
                            NOT (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) IS NOT NULL)
                            OR span_count < TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
                        )
                        OR all_rows <= 10 * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
                        OR floor(rows_through * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows) > floor((rows_through - row_count) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows)
                        AND sum(row_count) OVER (PARTITION BY segment_1, bucket) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) > 4 * all_rows
                    )
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_2 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_2
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_2 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_2 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_2
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_2
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_1 AS kept
        ANTI JOIN liftsql_opened_2 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_2
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- One row per segment.
liftsql_totals AS MATERIALIZED (
    SELECT
        segment_1,
        sum(gain_1) AS all_gain_1,
        sum(base_1) AS all_base_1,
        sum(scale_1) AS all_scale_1,
        count(*) AS span_count,
        min(score_min) AS lowest_score,
        max(score_max) AS highest_score,
        sum(row_count) AS all_rows,
        min(if(positives > 0, score_min, NULL)) AS lowest_positive,
        min(if(negatives > 0, score_min, NULL)) AS lowest_negative,
        sum(positives) AS all_positives,
        sum(negatives) AS all_negatives
    FROM liftsql_spans_2
    GROUP BY segment_1
),
-- One row per candidate, with all that it flags.
liftsql_running AS (
    SELECT
        *,
        coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
        lead(bucket) OVER downward AS next_bucket,
        lag(score_min) OVER downward AS score_above,
        sum(negatives) OVER downward AS fp,
        sum(row_count) OVER downward AS rows_through,
        sum(positives) OVER downward AS tp
    FROM (
        SELECT * FROM liftsql_spans_2
        UNION ALL BY NAME
        SELECT
            totals.segment_1,
            -- An empty span at infinity, which flags nobody.
            CAST('inf' AS DOUBLE) AS score_min,
            CAST('inf' AS DOUBLE) AS score_max,
            0e0 AS row_count,
            0e0 AS positives,
            0e0 AS negatives
        FROM liftsql_totals AS totals
    ) AS with_empty
    WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
),
liftsql_candidates AS (
    SELECT
        * EXCLUDE (totals.segment_1),
        -- Below a class's last row none of it is left, whatever rounding says.
        CASE WHEN score_min > lowest_positive THEN abs(all_positives - tp) ELSE 0e0 END AS fn,
        CASE WHEN score_min > lowest_negative THEN abs(all_negatives - fp) ELSE 0e0 END AS tn,
        all_positives + all_negatives AS all_weight,
        (gain_through_1) AS net_gain
    FROM liftsql_running AS running
    INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
),
-- One row per candidate, with what it achieves.
liftsql_rated AS MATERIALIZED (
    SELECT
        *,
        net_gain AS objective,
        1e-12 * (all_scale_1) AS slack
    FROM liftsql_candidates
),
-- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
liftsql_best AS (
    SELECT
        rated.segment_1,
        any_value(peak) AS peak,
        any_value(slack) AS any_slack,
        max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
    FROM liftsql_rated AS rated
    INNER JOIN (
        SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
    ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
    GROUP BY ALL
),
-- The candidates, each with the best of its segment and payoff.
liftsql_optimum AS (
    SELECT rated.*, peak, best_cutoff
    FROM liftsql_rated AS rated
    INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
),
liftsql_stepped AS (
    SELECT
        *,
        CASE
            WHEN isfinite(score_min)
            AND NOT (all_rows <= 10 * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE))
            AND (
                bucket <> next_bucket
                OR floor(rows_through * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows) > floor((rows_through - row_count) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows)
                AND sum(row_count) OVER (PARTITION BY segment_1, bucket) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) > 4 * all_rows
            )
                THEN floor((
                    tp / greatest(all_positives, 5e-324)
                    + fp / greatest(all_negatives, 5e-324)
                    + (highest_score / 2 - score_min / 2) / greatest(highest_score / 2 - lowest_score / 2, 5e-324)
                ) / 3 * (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) - 3) + 1e-9)
        END AS step,
        (
            (
                NOT (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) IS NOT NULL)
                OR span_count < TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
            )
            OR score_min IN (best_cutoff, lowest_score)
            OR isinf(score_min)
            OR all_rows <= 10 * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
            AND floor((
                tp / greatest(all_positives, 5e-324)
                + fp / greatest(all_negatives, 5e-324)
                + (highest_score / 2 - score_min / 2) / greatest(highest_score / 2 - lowest_score / 2, 5e-324)
            ) / 3 * (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) - 3) + 1e-9) > floor((
                (tp - positives) / greatest(all_positives, 5e-324)
                + (fp - negatives) / greatest(all_negatives, 5e-324)
                + (highest_score / 2 - least(score_above, highest_score) / 2) / greatest(highest_score / 2 - lowest_score / 2, 5e-324)
            ) / 3 * (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) - 3) + 1e-9)
        ) AS is_kept
    FROM liftsql_optimum
),
liftsql_answer AS (
    SELECT
        segment_1,
        score_min AS threshold,
        CAST(rows_through AS BIGINT) AS rows_flagged,
        (tp + fp) / nullif((tp + fp) + (fn + tn), 0) AS share_flagged,
        tp,
        fp,
        fn,
        tn,
        (all_base_1 + gain_through_1) AS total_profit,
        total_profit / nullif(all_weight, 0) AS average_profit,
        score_min = best_cutoff AS is_best,
        CASE WHEN NOT isfinite(slack) THEN 'payoff: the total profit is too large for a double. Scale the payoff down.' END AS problem
    FROM liftsql_stepped
    WHERE is_kept OR step IS NOT NULL
    QUALIFY is_kept OR step < TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) - 3 AND score_min = min(score_min) OVER (PARTITION BY segment_1, step)
)
SELECT
    answer."threshold" AS "threshold",
    answer."rows_flagged" AS "rows_flagged",
    answer."share_flagged" AS "share_flagged",
    answer."tp" AS "tp",
    answer."fp" AS "fp",
    answer."fn" AS "fn",
    answer."tn" AS "tn",
    answer."total_profit" AS "total_profit",
    answer."average_profit" AS "average_profit",
    answer."is_best" AS "is_best",
    answer.rows_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST,
    answer.threshold DESC NULLS LAST;

-- best_threshold: The exact best threshold, free or under constraints.
CREATE OR REPLACE TEMP MACRO best_threshold(
    source,
    actual,
    predicted,
    payoff := { 'tp': 1, 'fp': (-1), 'fn': (-1), 'tn': 1 },
    maximize := 'profit',
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL,
    max_rows_flagged := NULL,
    max_share_flagged := NULL,
    min_precision := NULL,
    min_recall := NULL,
    budget := NULL,
    cost := NULL
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        struct_extract(payoff, 'tp') AS liftsql_tp_1,
        struct_extract(payoff, 'fp') AS liftsql_fp_1,
        struct_extract(payoff, 'fn') AS liftsql_fn_1,
        struct_extract(payoff, 'tn') AS liftsql_tn_1,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1,
        cost AS liftsql_cost
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        TRY_CAST(liftsql_tp_1 AS DOUBLE) AS tp_1_value,
        TRY_CAST(liftsql_fp_1 AS DOUBLE) AS fp_1_value,
        TRY_CAST(liftsql_fn_1 AS DOUBLE) AS fn_1_value,
        TRY_CAST(liftsql_tn_1 AS DOUBLE) AS tn_1_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE WHEN typeof(liftsql_cost) <> '"NULL"' THEN TRY_CAST(liftsql_cost AS DOUBLE) ELSE 1e0 END AS cost_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(cost_value) - cost_value) + (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            predicted_1_value AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (maximize IN ('profit', 'f1', 'mcc', 'youden')) IS NOT TRUE
                        THEN 'maximize: must be one of profit, f1, mcc, youden, not ' || coalesce(CAST(maximize AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(max_rows_flagged AS DOUBLE))
                    AND TRY_CAST(max_rows_flagged AS DOUBLE) = floor(TRY_CAST(max_rows_flagged AS DOUBLE))
                    AND TRY_CAST(max_rows_flagged AS DOUBLE) >= 0) IS NOT TRUE AND max_rows_flagged IS NOT NULL
                        THEN 'max_rows_flagged: must be a whole number of at least 0, not ' || coalesce(CAST(max_rows_flagged AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(max_share_flagged AS DOUBLE))
                    AND TRY_CAST(max_share_flagged AS DOUBLE) >= 0
                    AND TRY_CAST(max_share_flagged AS DOUBLE) <= 1) IS NOT TRUE AND max_share_flagged IS NOT NULL
                        THEN 'max_share_flagged: must be a number from 0 to 1, not ' || coalesce(CAST(max_share_flagged AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(min_precision AS DOUBLE))
                    AND TRY_CAST(min_precision AS DOUBLE) >= 0
                    AND TRY_CAST(min_precision AS DOUBLE) <= 1) IS NOT TRUE AND min_precision IS NOT NULL
                        THEN 'min_precision: must be a number from 0 to 1, not ' || coalesce(CAST(min_precision AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(min_recall AS DOUBLE))
                    AND TRY_CAST(min_recall AS DOUBLE) >= 0
                    AND TRY_CAST(min_recall AS DOUBLE) <= 1) IS NOT TRUE AND min_recall IS NOT NULL
                        THEN 'min_recall: must be a number from 0 to 1, not ' || coalesce(CAST(min_recall AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(budget AS DOUBLE)) AND TRY_CAST(budget AS DOUBLE) >= 0) IS NOT TRUE AND budget IS NOT NULL
                        THEN 'budget: must be a number of at least 0, not ' || coalesce(CAST(budget AS VARCHAR), 'NULL') || '.'
                    WHEN rows_probed > 0 AND budget IS NOT NULL <> has_cost THEN 'budget: give budget and cost together. To charge for flagging, put the cost in the payoff.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                bool_or(typeof(liftsql_cost) <> '"NULL"') AS has_cost,
                min(tp_1_value) AS usual_tp,
                min(fp_1_value) AS usual_fp,
                min(fn_1_value) AS usual_fn,
                min(tn_1_value) AS usual_tn,
                NOT bool_or(typeof(liftsql_segment_1) <> '"NULL"')
                AND min(actual_value) >= 0
                AND max(tp_1_value) = usual_tp
                AND max(fp_1_value) = usual_fp
                AND max(fn_1_value) = usual_fn
                AND max(tn_1_value) = usual_tn
                AS is_usual,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_checked USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CAST(actual_value > 0 AS DOUBLE) AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket, if the call seems a simple one. A row that proves otherwise gets a huge bucket.
liftsql_tried AS MATERIALIZED (
    SELECT
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        0e0 AS lowest_label,
        CASE WHEN budget IS NOT NULL THEN sum(cost_value * weight_value) ELSE 0e0 END AS spend,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT
            * EXCLUDE (outcome, bucket),
            actual_value AS outcome,
            cell + 1e308 * (1e308 * (
                abs(tp_1_value - usual_tp) +
                abs(fp_1_value - usual_fp) +
                abs(fn_1_value - usual_fn) +
                abs(tn_1_value - usual_tn) +
                (abs(cost_value) - cost_value) + (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value
                + abs(actual_value * actual_value - actual_value)
            )) AS bucket
        FROM liftsql_rows
        WHERE is_usual
    ) AS scored
    GROUP BY bucket
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    WITH liftsql_trial AS MATERIALIZED (SELECT max(bucket) < 1e290 AS has_held FROM liftsql_tried)
    SELECT
        tried.*,
        positives * (usual_tp - usual_fn) + negatives * (usual_fp - usual_tn) AS gain_1,
        positives * abs(usual_tp - usual_fn) + negatives * abs(usual_fp - usual_tn) AS swing_1,
        positives * usual_fn + negatives * usual_tn AS base_1,
        positives * (abs(usual_tp) + abs(usual_fn)) + negatives * (abs(usual_fp) + abs(usual_tn)) AS scale_1,
        NULL AS segment_1
    FROM liftsql_tried AS tried
    CROSS JOIN liftsql_bounds
    WHERE (SELECT has_held FROM liftsql_trial)
    UNION ALL BY NAME
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CASE WHEN budget IS NOT NULL THEN sum(cost_value * weight_value) ELSE 0e0 END AS spend,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (SELECT * FROM liftsql_rows WHERE (SELECT has_held IS NOT TRUE FROM liftsql_trial)) AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE (
                        actual_value IS NULL AND lower(trim(CAST(CASE
                            WHEN liftsql_is_csv
                            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                                THEN NULL
                            ELSE liftsql_actual
                        END AS VARCHAR))) <> ''
                        OR actual_value NOT IN (-1, 0, 1) AND isfinite(actual_value)
                    )
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tp_1
                END IS NOT NULL
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fp_1
                END IS NOT NULL
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fn_1
                END IS NOT NULL
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tn_1
                END IS NOT NULL
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
                WHEN cost_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_cost AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_cost
                END IS NOT NULL
                    THEN 'cost: the column holds ''' || left(CAST(liftsql_cost AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(cost_value) = CAST('inf' AS DOUBLE)
                    THEN 'cost: the column holds ''' || left(CAST(liftsql_cost AS VARCHAR), 80) || ''', which is infinite'
                WHEN cost_value < 0
                    THEN 'cost: the column holds ''' || left(CAST(liftsql_cost AS VARCHAR), 80) || ''', which is negative'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR min(lowest_label) < 0 OR positive IS NOT NULL AND sum(positives) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
                    THEN 'actual: the column holds ''' || '-1'' and ''0''. Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(gain_1) AS all_gain_1,
                sum(base_1) AS all_base_1,
                sum(scale_1) AS all_scale_1,
                min(if(positives > 0, score_min, NULL)) AS lowest_positive,
                min(if(negatives > 0, score_min, NULL)) AS lowest_negative,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_0
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                CASE WHEN budget IS NOT NULL THEN coalesce(sum(spend) OVER downward, 0) ELSE 0e0 END AS spent,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_0
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                -- Below a class's last row none of it is left, whatever rounding says.
                CASE WHEN score_min > lowest_positive THEN abs(all_positives - tp) ELSE 0e0 END AS fn,
                CASE WHEN score_min > lowest_negative THEN abs(all_negatives - fp) ELSE 0e0 END AS tn,
                all_positives + all_negatives AS all_weight,
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                greatest(fp - negatives * (1 + 1e-12), 0) AS least_fp,
                -- MCC is undefined at the two ends, and negative next to them.
                CASE
                    WHEN maximize = 'f1' THEN (2 * tp) / nullif(2 * tp + least_fp + fn, 0)
                    WHEN maximize = 'mcc'
                        THEN coalesce((tp * (tn + negatives) - least_fp * fn) / nullif(sqrt((tp + least_fp) * ((tn + negatives) + fn)) * sqrt((tp + fn) * ((tn + negatives) + least_fp)), 0), CASE WHEN all_positives * all_negatives > 0 THEN 0 END)
                    WHEN maximize = 'youden' THEN tp / nullif(all_positives, 0) - least_fp / nullif(all_negatives, 0)
                    ELSE net_gain + ((swing_1 - gain_1) / 2)
                END AS best_case,
                (NOT (max_rows_flagged IS NOT NULL) OR rows_through - (row_count - 1) <= max_rows_flagged)
                AND (
                    NOT (max_share_flagged IS NOT NULL)
                    OR tp + fp - 1 * (positives + negatives) <= (max_share_flagged + 1e-12) * all_weight
                )
                AND (NOT (budget IS NOT NULL) OR spent - 1 * coalesce(spend, 0) <= budget + 1e-12 * spent) AS may_fit,
                may_fit AND (NOT (min_precision IS NOT NULL) OR tp >= (min_precision - 1e-12) * (tp + least_fp))
                AND (NOT (min_recall IS NOT NULL) OR coalesce(tp / nullif(all_positives, 0), 0) >= min_recall - 1e-12) AS may_be_allowed,
                (NOT (max_rows_flagged IS NOT NULL) OR rows_through <= max_rows_flagged)
                AND (NOT (max_share_flagged IS NOT NULL) OR tp + fp <= (max_share_flagged + 1e-12) * all_weight)
                AND (NOT (budget IS NOT NULL) OR spent <= budget + 1e-12 * spent) AS does_fit,
                does_fit AND (NOT (min_precision IS NOT NULL) OR tp >= (min_precision - 1e-12) * (tp + fp))
                AND (NOT (min_recall IS NOT NULL) OR coalesce(tp / nullif(all_positives, 0), 0) >= min_recall - 1e-12) AS is_allowed,
                CASE
                    WHEN maximize = 'f1' THEN (2 * tp) / nullif(2 * tp + fp + fn, 0)
                    WHEN maximize = 'mcc'
                        THEN (tp * tn - fp * fn) / nullif(sqrt((tp + fp) * (tn + fn)) * sqrt((tp + fn) * (tn + fp)), 0)
                    WHEN maximize = 'youden' THEN tp / nullif(all_positives, 0) - fp / nullif(all_negatives, 0)
                    ELSE net_gain
                END AS objective,
                CASE WHEN maximize IN ('f1', 'mcc', 'youden') THEN 1e-12 ELSE 1e-12 * (all_scale_1) END AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(is_allowed AND coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) FILTER (WHERE is_allowed) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    may_be_allowed AND (
                        best_cutoff IS NULL
                        OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                        OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                    )
                    OR may_fit AND NOT does_fit
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each part of their width.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CASE WHEN budget IS NOT NULL THEN sum(cost_value * weight_value) ELSE 0e0 END AS spend,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(cost_value) - cost_value) + (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, span_low, floor((score / 2 - span_low / 2) / (span_high / 2 - span_low / 2) * 64)
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_2 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(gain_1) AS all_gain_1,
                sum(base_1) AS all_base_1,
                sum(scale_1) AS all_scale_1,
                min(if(positives > 0, score_min, NULL)) AS lowest_positive,
                min(if(negatives > 0, score_min, NULL)) AS lowest_negative,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_1
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                CASE WHEN budget IS NOT NULL THEN coalesce(sum(spend) OVER downward, 0) ELSE 0e0 END AS spent,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_1
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                -- Below a class's last row none of it is left, whatever rounding says.
                CASE WHEN score_min > lowest_positive THEN abs(all_positives - tp) ELSE 0e0 END AS fn,
                CASE WHEN score_min > lowest_negative THEN abs(all_negatives - fp) ELSE 0e0 END AS tn,
                all_positives + all_negatives AS all_weight,
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                greatest(fp - negatives * (1 + 1e-12), 0) AS least_fp,
                -- MCC is undefined at the two ends, and negative next to them.
                CASE
                    WHEN maximize = 'f1' THEN (2 * tp) / nullif(2 * tp + least_fp + fn, 0)
                    WHEN maximize = 'mcc'
                        THEN coalesce((tp * (tn + negatives) - least_fp * fn) / nullif(sqrt((tp + least_fp) * ((tn + negatives) + fn)) * sqrt((tp + fn) * ((tn + negatives) + least_fp)), 0), CASE WHEN all_positives * all_negatives > 0 THEN 0 END)
                    WHEN maximize = 'youden' THEN tp / nullif(all_positives, 0) - least_fp / nullif(all_negatives, 0)
                    ELSE net_gain + ((swing_1 - gain_1) / 2)
                END AS best_case,
                (NOT (max_rows_flagged IS NOT NULL) OR rows_through - (row_count - 1) <= max_rows_flagged)
                AND (
                    NOT (max_share_flagged IS NOT NULL)
                    OR tp + fp - 1 * (positives + negatives) <= (max_share_flagged + 1e-12) * all_weight
                )
                AND (NOT (budget IS NOT NULL) OR spent - 1 * coalesce(spend, 0) <= budget + 1e-12 * spent) AS may_fit,
                may_fit AND (NOT (min_precision IS NOT NULL) OR tp >= (min_precision - 1e-12) * (tp + least_fp))
                AND (NOT (min_recall IS NOT NULL) OR coalesce(tp / nullif(all_positives, 0), 0) >= min_recall - 1e-12) AS may_be_allowed,
                (NOT (max_rows_flagged IS NOT NULL) OR rows_through <= max_rows_flagged)
                AND (NOT (max_share_flagged IS NOT NULL) OR tp + fp <= (max_share_flagged + 1e-12) * all_weight)
                AND (NOT (budget IS NOT NULL) OR spent <= budget + 1e-12 * spent) AS does_fit,
                does_fit AND (NOT (min_precision IS NOT NULL) OR tp >= (min_precision - 1e-12) * (tp + fp))
                AND (NOT (min_recall IS NOT NULL) OR coalesce(tp / nullif(all_positives, 0), 0) >= min_recall - 1e-12) AS is_allowed,
                CASE
                    WHEN maximize = 'f1' THEN (2 * tp) / nullif(2 * tp + fp + fn, 0)
                    WHEN maximize = 'mcc'
                        THEN (tp * tn - fp * fn) / nullif(sqrt((tp + fp) * (tn + fn)) * sqrt((tp + fn) * (tn + fp)), 0)
                    WHEN maximize = 'youden' THEN tp / nullif(all_positives, 0) - fp / nullif(all_negatives, 0)
                    ELSE net_gain
                END AS objective,
                CASE WHEN maximize IN ('f1', 'mcc', 'youden') THEN 1e-12 ELSE 1e-12 * (all_scale_1) END AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(is_allowed AND coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) FILTER (WHERE is_allowed) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    may_be_allowed AND (
                        best_cutoff IS NULL
                        OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                        OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                    )
                    OR may_fit AND NOT does_fit
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_2 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_2
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CASE WHEN budget IS NOT NULL THEN sum(cost_value * weight_value) ELSE 0e0 END AS spend,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_2 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(cost_value) - cost_value) + (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_2 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_2
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_2
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_1 AS kept
        ANTI JOIN liftsql_opened_2 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_2
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- One row per segment.
liftsql_totals AS MATERIALIZED (
    SELECT
        segment_1,
        sum(gain_1) AS all_gain_1,
        sum(base_1) AS all_base_1,
        sum(scale_1) AS all_scale_1,
        min(if(positives > 0, score_min, NULL)) AS lowest_positive,
        min(if(negatives > 0, score_min, NULL)) AS lowest_negative,
        sum(positives) AS all_positives,
        sum(negatives) AS all_negatives
    FROM liftsql_spans_2
    GROUP BY segment_1
),
-- One row per candidate, with all that it flags.
liftsql_running AS (
    SELECT
        *,
        coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
        CASE WHEN budget IS NOT NULL THEN coalesce(sum(spend) OVER downward, 0) ELSE 0e0 END AS spent,
        lead(score_max) OVER downward AS next_score,
        sum(negatives) OVER downward AS fp,
        sum(row_count) OVER downward AS rows_through,
        sum(positives) OVER downward AS tp
    FROM (
        SELECT * FROM liftsql_spans_2
        UNION ALL BY NAME
        SELECT
            totals.segment_1,
            -- An empty span at infinity, which flags nobody.
            CAST('inf' AS DOUBLE) AS score_min,
            CAST('inf' AS DOUBLE) AS score_max,
            0e0 AS row_count,
            0e0 AS positives,
            0e0 AS negatives
        FROM liftsql_totals AS totals
    ) AS with_empty
    WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
),
liftsql_candidates AS (
    SELECT
        * EXCLUDE (totals.segment_1),
        -- Below a class's last row none of it is left, whatever rounding says.
        CASE WHEN score_min > lowest_positive THEN abs(all_positives - tp) ELSE 0e0 END AS fn,
        CASE WHEN score_min > lowest_negative THEN abs(all_negatives - fp) ELSE 0e0 END AS tn,
        all_positives + all_negatives AS all_weight,
        (gain_through_1) AS net_gain
    FROM liftsql_running AS running
    INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
),
-- One row per candidate, with what it achieves.
liftsql_rated AS MATERIALIZED (
    SELECT
        *,
        (NOT (max_rows_flagged IS NOT NULL) OR rows_through <= max_rows_flagged)
        AND (NOT (max_share_flagged IS NOT NULL) OR tp + fp <= (max_share_flagged + 1e-12) * all_weight)
        AND (NOT (budget IS NOT NULL) OR spent <= budget + 1e-12 * spent) AS does_fit,
        does_fit AND (NOT (min_precision IS NOT NULL) OR tp >= (min_precision - 1e-12) * (tp + fp))
        AND (NOT (min_recall IS NOT NULL) OR coalesce(tp / nullif(all_positives, 0), 0) >= min_recall - 1e-12) AS is_allowed,
        CASE
            WHEN maximize = 'f1' THEN (2 * tp) / nullif(2 * tp + fp + fn, 0)
            WHEN maximize = 'mcc'
                THEN (tp * tn - fp * fn) / nullif(sqrt((tp + fp) * (tn + fn)) * sqrt((tp + fn) * (tn + fp)), 0)
            WHEN maximize = 'youden' THEN tp / nullif(all_positives, 0) - fp / nullif(all_negatives, 0)
            ELSE net_gain
        END AS objective,
        CASE WHEN maximize IN ('f1', 'mcc', 'youden') THEN 1e-12 ELSE 1e-12 * (all_scale_1) END AS slack
    FROM liftsql_candidates
),
-- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
liftsql_best AS (
    SELECT
        rated.segment_1,
        any_value(peak) AS peak,
        any_value(slack) AS any_slack,
        max(if(is_allowed AND coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
    FROM liftsql_rated AS rated
    INNER JOIN (
        SELECT segment_1, max(objective) FILTER (WHERE is_allowed) AS peak FROM liftsql_rated GROUP BY segment_1
    ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
    GROUP BY ALL
),
-- The candidates, each with the best of its segment and payoff.
liftsql_optimum AS (
    SELECT rated.*, peak, best_cutoff
    FROM liftsql_rated AS rated
    INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
),
liftsql_answer AS (
    SELECT
        segment_1,
        score_min AS threshold,
        CAST(rows_through AS BIGINT) AS rows_flagged,
        (tp + fp) / nullif((tp + fp) + (fn + tn), 0) AS share_flagged,
        tp,
        fp,
        fn,
        tn,
        (all_base_1 + gain_through_1) AS total_profit,
        total_profit / nullif(all_weight, 0) AS average_profit,
        tp / nullif(tp + fn, 0) AS tpr,
        fp / nullif(fp + tn, 0) AS fpr,
        tn / nullif(fp + tn, 0) AS tnr,
        tp / nullif(tp + fp, 0) AS "precision",
        tn / nullif(tn + fn, 0) AS npv,
        (tp + tn) / nullif((tp + fp) + (fn + tn), 0) AS accuracy,
        (2 * tp) / nullif(2 * tp + fp + fn, 0) AS f1,
        (tp * tn - fp * fn) / nullif(sqrt((tp + fp) * (tn + fn)) * sqrt((tp + fn) * (tn + fp)), 0) AS mcc,
        (tp * all_weight) / nullif((tp + fp) * all_positives, 0) AS lift,
        (tn * all_weight) / nullif((tn + fn) * all_negatives, 0) AS lift_negative,
        -- Net benefit reads the threshold as a probability.
        CASE
            WHEN score_min >= 0 AND score_min < 1
                THEN (tp - fp * score_min / (1 - score_min)) / nullif(all_weight, 0)
        END AS net_benefit,
        next_score,
        (all_base_1) AS profit_flag_none,
        (all_base_1 + all_gain_1) AS profit_flag_all,
        -- A run that would have done better, and of which a limit has room for some rows but not for all.
        CAST(max(row_count) FILTER (
            WHERE NOT does_fit AND objective > peak + slack
            AND (NOT (max_rows_flagged IS NOT NULL) OR rows_through - (row_count - 1) <= max_rows_flagged)
            AND (
                NOT (max_share_flagged IS NOT NULL)
                OR tp + fp - (1 - 1 / greatest(row_count, 1)) * (positives + negatives) <= (max_share_flagged + 1e-12) * all_weight
            )
            AND (
                NOT (budget IS NOT NULL)
                OR spent - (1 - 1 / greatest(row_count, 1)) * coalesce(spend, 0) <= budget + 1e-12 * spent
            )
        ) OVER (PARTITION BY segment_1) AS BIGINT) AS tied_rows_left_out,
        CASE
            WHEN NOT isfinite(slack) THEN 'payoff: the total profit is too large for a double. Scale the payoff down.'
            WHEN best_cutoff IS NULL THEN concat(
                'constraints: no threshold meets ',
                concat_ws(
                    ' and ',
                    'max_rows_flagged = ' || max_rows_flagged,
                    'max_share_flagged = ' || max_share_flagged,
                    'min_precision = ' || min_precision,
                    'min_recall = ' || min_recall,
                    'budget = ' || budget
                ),
                ' in segment ' || nullif(concat_ws(', ', segment_1), ''),
                '. Relax one of them.'
            )
        END AS problem
    FROM liftsql_optimum
    QUALIFY score_min = coalesce(best_cutoff, CAST('inf' AS DOUBLE))
)
SELECT
    answer."threshold" AS "threshold",
    answer."rows_flagged" AS "rows_flagged",
    answer."share_flagged" AS "share_flagged",
    answer."tp" AS "tp",
    answer."fp" AS "fp",
    answer."fn" AS "fn",
    answer."tn" AS "tn",
    answer."total_profit" AS "total_profit",
    answer."average_profit" AS "average_profit",
    answer."tpr" AS "tpr",
    answer."fpr" AS "fpr",
    answer."tnr" AS "tnr",
    answer."precision" AS "precision",
    answer."npv" AS "npv",
    answer."accuracy" AS "accuracy",
    answer."f1" AS "f1",
    answer."mcc" AS "mcc",
    answer."lift" AS "lift",
    answer."lift_negative" AS "lift_negative",
    answer."net_benefit" AS "net_benefit",
    answer."next_score" AS "next_score",
    answer."profit_flag_none" AS "profit_flag_none",
    answer."profit_flag_all" AS "profit_flag_all",
    answer."tied_rows_left_out" AS "tied_rows_left_out",
    answer.rows_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST;

-- profit_summary: How sure the profit is, its gain over today's policy, and how much the threshold matters.
CREATE OR REPLACE TEMP MACRO profit_summary(
    source,
    actual,
    predicted,
    payoff := { 'tp': 1, 'fp': (-1), 'fn': (-1), 'tn': 1 },
    threshold := NULL,
    baseline := NULL,
    tolerance := 0.05,
    holdout := NULL,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        struct_extract(payoff, 'tp') AS liftsql_tp_1,
        struct_extract(payoff, 'fp') AS liftsql_fp_1,
        struct_extract(payoff, 'fn') AS liftsql_fn_1,
        struct_extract(payoff, 'tn') AS liftsql_tn_1,
        baseline AS liftsql_baseline,
        holdout AS liftsql_holdout,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        coalesce(CAST(liftsql_baseline AS BOOLEAN), FALSE) AS is_baseline,
        coalesce(CAST(liftsql_holdout AS BOOLEAN), FALSE) AS is_holdout,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        TRY_CAST(liftsql_tp_1 AS DOUBLE) AS tp_1_value,
        TRY_CAST(liftsql_fp_1 AS DOUBLE) AS fp_1_value,
        TRY_CAST(liftsql_fn_1 AS DOUBLE) AS fn_1_value,
        TRY_CAST(liftsql_tn_1 AS DOUBLE) AS tn_1_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            predicted_1_value AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (NOT isnan(TRY_CAST(threshold AS DOUBLE))) IS NOT TRUE AND threshold IS NOT NULL
                        THEN 'threshold: must be a number, not ' || coalesce(CAST(threshold AS VARCHAR), 'NULL') || '.'
                    WHEN (NOT isnan(TRY_CAST(tolerance AS DOUBLE))
                    AND TRY_CAST(tolerance AS DOUBLE) >= 0
                    AND TRY_CAST(tolerance AS DOUBLE) <= 1) IS NOT TRUE
                        THEN 'tolerance: must be a number from 0 to 1, not ' || coalesce(CAST(tolerance AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                bool_or(typeof(liftsql_holdout) <> '"NULL"') AS has_holdout,
                bool_or(typeof(liftsql_predicted_1) = 'FLOAT') AS predicted_1_is_float,
                min(tp_1_value) AS usual_tp,
                min(fp_1_value) AS usual_fp,
                min(fn_1_value) AS usual_fn,
                min(tn_1_value) AS usual_tn,
                NOT bool_or(typeof(liftsql_segment_1) <> '"NULL"')
                AND min(actual_value) >= 0
                AND max(tp_1_value) = usual_tp
                AND max(fp_1_value) = usual_fp
                AND max(fn_1_value) = usual_fn
                AND max(tn_1_value) = usual_tn
                AS is_usual,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_checked USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CAST(actual_value > 0 AS DOUBLE) AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket, if the call seems a simple one. A row that proves otherwise gets a huge bucket.
liftsql_tried AS MATERIALIZED (
    SELECT
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        0e0 AS lowest_label,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT
            * EXCLUDE (outcome, bucket),
            actual_value AS outcome,
            cell + 1e308 * (1e308 * (
                abs(tp_1_value - usual_tp) +
                abs(fp_1_value - usual_fp) +
                abs(fn_1_value - usual_fn) +
                abs(tn_1_value - usual_tn) +
                (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value
                + abs(actual_value * actual_value - actual_value)
            )) AS bucket
        FROM liftsql_rows
        WHERE is_usual
    ) AS scored
    WHERE NOT is_holdout OR bucket IS NULL
    GROUP BY bucket
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    WITH liftsql_trial AS MATERIALIZED (SELECT max(bucket) < 1e290 AS has_held FROM liftsql_tried)
    SELECT
        tried.*,
        positives * (usual_tp - usual_fn) + negatives * (usual_fp - usual_tn) AS gain_1,
        positives * abs(usual_tp - usual_fn) + negatives * abs(usual_fp - usual_tn) AS swing_1,
        positives * usual_fn + negatives * usual_tn AS base_1,
        positives * (abs(usual_tp) + abs(usual_fn)) + negatives * (abs(usual_fp) + abs(usual_tn)) AS scale_1,
        NULL AS segment_1
    FROM liftsql_tried AS tried
    CROSS JOIN liftsql_bounds
    WHERE (SELECT has_held FROM liftsql_trial)
    UNION ALL BY NAME
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (SELECT * FROM liftsql_rows WHERE (SELECT has_held IS NOT TRUE FROM liftsql_trial)) AS scored
    WHERE NOT is_holdout OR bucket IS NULL
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        count_if(NOT is_skipped) AS rows_used,
        count_if(NOT is_skipped AND is_holdout) AS rows_held_out,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE (
                        actual_value IS NULL AND lower(trim(CAST(CASE
                            WHEN liftsql_is_csv
                            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                                THEN NULL
                            ELSE liftsql_actual
                        END AS VARCHAR))) <> ''
                        OR actual_value NOT IN (-1, 0, 1) AND isfinite(actual_value)
                    )
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tp_1
                END IS NOT NULL
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fp_1
                END IS NOT NULL
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fn_1
                END IS NOT NULL
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tn_1
                END IS NOT NULL
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((
            bool_or(bucket IS NULL)
            OR min(lowest_label) < 0
            OR positive IS NOT NULL AND sum(positives) = 0
            OR (SELECT has_holdout FROM liftsql_bounds)
        ), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
                    THEN 'actual: the column holds ''' || '-1'' and ''0''. Say which label is the event, with positive.'
                WHEN (SELECT has_holdout FROM liftsql_bounds)
                AND sum(rows_used) > 0 AND sum(rows_held_out) IN (0, sum(rows_used))
                    THEN 'holdout: the condition holds for ' || if(sum(rows_held_out) = 0, 'no', 'every') || ' usable row. '
                        || 'It must leave rows to choose a threshold on, and rows to measure it on.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used - rows_held_out) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(scale_1) AS all_scale_1,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_0
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_0
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain + ((swing_1 - gain_1) / 2) AS best_case,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    (
                        best_cutoff IS NULL
                        OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                        OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                    )
                    OR (
                        best_case >= (peak * (1 - tolerance) - slack) AND net_gain - (gain_1) - ((swing_1 - gain_1) / 2) < (greatest(0, peak, max(best_case) FILTER (WHERE score_min < score_max) OVER (PARTITION BY segment_1)) * (1 - tolerance) - slack)
                        OR best_case > slack AND net_gain - (gain_1) - ((swing_1 - gain_1) / 2) <= slack
                    )
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each part of their width.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    AND NOT is_holdout
    GROUP BY scored.segment_1, span_bucket, span_low, floor((score / 2 - span_low / 2) / (span_high / 2 - span_low / 2) * 64)
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_2 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(scale_1) AS all_scale_1,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_1
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_1
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain + ((swing_1 - gain_1) / 2) AS best_case,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    (
                        best_cutoff IS NULL
                        OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                        OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                    )
                    OR (
                        best_case >= (peak * (1 - tolerance) - slack) AND net_gain - (gain_1) - ((swing_1 - gain_1) / 2) < (greatest(0, peak, max(best_case) FILTER (WHERE score_min < score_max) OVER (PARTITION BY segment_1)) * (1 - tolerance) - slack)
                        OR best_case > slack AND net_gain - (gain_1) - ((swing_1 - gain_1) / 2) <= slack
                    )
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_2 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_2
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_2 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    AND NOT is_holdout
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_2 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_2
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_2
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_1 AS kept
        ANTI JOIN liftsql_opened_2 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_2
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- What one more scan must look for.
liftsql_wanted AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(scale_1) AS all_scale_1,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_2
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM (
                SELECT * FROM liftsql_spans_2
                UNION ALL BY NAME
                SELECT
                    totals.segment_1,
                    -- An empty span at infinity, which flags nobody.
                    CAST('inf' AS DOUBLE) AS score_min,
                    CAST('inf' AS DOUBLE) AS score_max,
                    0e0 AS row_count,
                    0e0 AS positives,
                    0e0 AS negatives
                FROM liftsql_totals AS totals
            ) AS with_empty
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        -- The plateau lies between the nearest candidates on either side that fall short of the level.
        liftsql_fenced AS (
            SELECT
                *,
                net_gain < (peak * (1 - tolerance) - slack) AS falls_short,
                max(score_min) FILTER (WHERE falls_short AND score_min < best_cutoff) OVER whole AS short_below,
                min(score_min) FILTER (WHERE falls_short AND score_min > best_cutoff) OVER whole AS short_above
            FROM liftsql_optimum
            WINDOW whole AS (PARTITION BY segment_1)
        )
        SELECT
            segment_1,
            coalesce(TRY_CAST(CAST(threshold AS VARCHAR) AS DOUBLE), any_value(best_cutoff)) AS shown,
            any_value(slack) AS any_slack,
            min(score_min) FILTER (WHERE coalesce(score_min > short_below, TRUE)) AS plateau_low,
            max(score_max) FILTER (WHERE coalesce(score_min < short_above, TRUE)) AS plateau_high,
            max(score_min) FILTER (WHERE score_min <= best_cutoff AND net_gain <= slack)
                AS break_even_threshold
        FROM liftsql_fenced
        GROUP BY segment_1
    ) AS liftsql_few
),
-- What that scan finds.
liftsql_found AS MATERIALIZED (
    SELECT
        segment_1,
        sum(flag_1) AS rows_through,
        sum(weight_power_1 * outcome * flag_1) AS tp,
        sum(weight_power_1 * (1 - outcome) * flag_1) AS fp,
        sum(weight_power_1 * outcome * (1 - flag_1)) AS fn,
        sum(weight_power_1 * (1 - outcome) * (1 - flag_1)) AS tn,
        min(tp_value - fn_value) AS least_catch,
        max(tp_value - fn_value) AS most_catch,
        min(tn_value - fp_value) AS least_spare,
        max(tn_value - fp_value) AS most_spare,
        sum(weight_power_1 * worth) AS worth_1_1,
        sum(weight_power_2 * worth) AS worth_2_1,
        sum(weight_power_2 * worth * worth) AS worth_2_2,
        sum(weight_power_3 * worth) AS worth_3_1,
        sum(weight_power_3 * worth * worth) AS worth_3_2,
        sum(weight_power_3 * worth * worth * worth) AS worth_3_3,
        sum(weight_power_2 * (abs(worth_jump) + worth_jump) * (abs(worth_jump) + worth_jump)) / 4 / greatest(sum(CAST(worth_jump > 0 AS DOUBLE)), 1) AS worth_up,
        sum(weight_power_2 * (abs(worth_jump) - worth_jump) * (abs(worth_jump) - worth_jump)) / 4 / greatest(sum(CAST(worth_jump < 0 AS DOUBLE)), 1) AS worth_down,
        sum(weight_power_1 * edge) AS edge_1_1,
        sum(weight_power_2 * edge) AS edge_2_1,
        sum(weight_power_2 * edge * edge) AS edge_2_2,
        sum(weight_power_3 * edge) AS edge_3_1,
        sum(weight_power_3 * edge * edge) AS edge_3_2,
        sum(weight_power_3 * edge * edge * edge) AS edge_3_3,
        sum(weight_power_2 * (abs(edge_jump) + edge_jump) * (abs(edge_jump) + edge_jump)) / 4 / greatest(sum(CAST(edge_jump > 0 AS DOUBLE)), 1) AS edge_up,
        sum(weight_power_2 * (abs(edge_jump) - edge_jump) * (abs(edge_jump) - edge_jump)) / 4 / greatest(sum(CAST(edge_jump < 0 AS DOUBLE)), 1) AS edge_down,
        CAST(count(*) AS DOUBLE) AS row_count,
        (sum(outcome)) / nullif(CAST(count(*) AS DOUBLE), 0) AS event_share,
        sum(weight_power_1) AS all_weight,
        sum(weight_power_2) AS weight_2,
        sum(weight_power_3) AS weight_3
    FROM (
        SELECT
            *,
            worth_if_event - worth_if_none AS worth_jump,
            today_if_event - today_if_none AS today_jump,
            worth_jump - today_jump AS edge_jump,
            outcome * worth_if_event + (1 - outcome) * worth_if_none AS worth,
            outcome * today_if_event + (1 - outcome) * today_if_none AS today,
            worth - today AS edge
        FROM (
            SELECT
                flag_1 * tp_value + (1 - flag_1) * fn_value AS worth_if_event,
                flag_1 * fp_value + (1 - flag_1) * tn_value AS worth_if_none,
                flag_2 * tp_value + (1 - flag_2) * fn_value AS today_if_event,
                flag_2 * fp_value + (1 - flag_2) * tn_value AS today_if_none,
                *
            FROM (
                SELECT
                    *,
                    CAST(is_flagged AS DOUBLE) AS flag_1,
                    CAST(is_baseline AS DOUBLE) AS flag_2,
                    weight_value AS weight_power_1,
                    weight_value * weight_value AS weight_power_2,
                    weight_value * weight_value * weight_value AS weight_power_3,
                    tp_1_value AS tp_value,
                    fp_1_value AS fp_value,
                    fn_1_value AS fn_value,
                    tn_1_value AS tn_value
                FROM (
                    SELECT
                        scored.*,
                        score >= CASE
                            WHEN predicted_1_is_float THEN coalesce(CAST(TRY_CAST(shown AS FLOAT) AS DOUBLE), shown)
                            ELSE shown
                        END AS is_flagged
                    FROM (SELECT * FROM liftsql_rows WHERE is_usable AND (NOT (typeof(liftsql_holdout) <> '"NULL"') OR is_holdout)) AS scored
                    INNER JOIN liftsql_wanted AS wanted ON scored.segment_1 IS NOT DISTINCT FROM wanted.segment_1
                ) AS measured
            ) AS items
        ) AS staked
    ) AS valued
    GROUP BY segment_1
),
liftsql_answer AS (
    SELECT
        wanted.segment_1,
        shown AS threshold,
        CAST(rows_through AS BIGINT) AS rows_flagged,
        (tp + fp) / nullif((tp + fp) + (fn + tn), 0) AS share_flagged,
        tp,
        fp,
        fn,
        tn,
        worth_1_1 AS total_profit,
        total_profit / nullif(all_weight, 0) AS average_profit,
        profit_low,
        profit_high,
        edge_1_1 AS gain,
        gain_low,
        gain_high,
        plateau_low,
        plateau_high,
        break_even_threshold,
        CASE WHEN NOT isfinite(any_slack + gain + 0 * total_profit) THEN 'payoff: the total profit is too large for a double. Scale the payoff down.' END AS problem,
        -- Flagging pays where p * (tp - fn) >= (1 - p) * (tn - fp).
        CASE
            WHEN least_catch = most_catch AND least_spare = most_spare AND least(least_catch, least_spare) >= 0
                THEN least_spare / nullif(least_catch + least_spare, 0)
        END AS calibrated_threshold
    FROM liftsql_wanted AS wanted
    LEFT JOIN (
        SELECT
            *,
            worth_1_1 + least(-worth_reach, worth_lean - sqrt(worth_reach * worth_reach + worth_lean * worth_lean)) AS profit_low,
            worth_1_1 + greatest(worth_reach, worth_lean + sqrt(worth_reach * worth_reach + worth_lean * worth_lean)) AS profit_high,
            edge_1_1 + least(-edge_reach, edge_lean - sqrt(edge_reach * edge_reach + edge_lean * edge_lean)) AS gain_low,
            edge_1_1 + greatest(edge_reach, edge_lean + sqrt(edge_reach * edge_reach + edge_lean * edge_lean)) AS gain_high,
        FROM (
            SELECT
                *,
                CASE
                    WHEN worth_scatter > 1e-10 * worth_2_2 THEN pow(1.959963984540054e0, 2) / 2 * worth_skew / worth_scatter
                    ELSE 0
                END AS worth_lean,
                1.959963984540054e0 * sqrt(worth_scatter * CASE WHEN row_count > 1 THEN row_count / (row_count - 1) END) AS worth_reach,
                CASE
                    WHEN edge_scatter > 1e-10 * edge_2_2 THEN pow(1.959963984540054e0, 2) / 2 * edge_skew / edge_scatter
                    ELSE 0
                END AS edge_lean,
                1.959963984540054e0 * sqrt(edge_scatter * CASE WHEN row_count > 1 THEN row_count / (row_count - 1) END) AS edge_reach,
            FROM (
                SELECT
                    *,
                    abs(worth_2_2 - 2 * worth_mean * worth_2_1 + worth_mean * worth_mean * weight_2) + (worth_up + worth_down) / 2 AS worth_scatter,
                    worth_3_3 - worth_mean * (3 * worth_3_2 - worth_mean * (3 * worth_3_1 - worth_mean * weight_3))
                    + (0.5 - event_share) * (pow(worth_up, 1.5) - pow(worth_down, 1.5)) AS worth_skew,
                    abs(edge_2_2 - 2 * edge_mean * edge_2_1 + edge_mean * edge_mean * weight_2) + (edge_up + edge_down) / 2 AS edge_scatter,
                    edge_3_3 - edge_mean * (3 * edge_3_2 - edge_mean * (3 * edge_3_1 - edge_mean * weight_3))
                    + (0.5 - event_share) * (pow(edge_up, 1.5) - pow(edge_down, 1.5)) AS edge_skew,
                FROM (
                    SELECT *, worth_1_1 / nullif(all_weight, 0) AS worth_mean, edge_1_1 / nullif(all_weight, 0) AS edge_mean, FROM liftsql_found
                ) AS centred
            ) AS shaped
        ) AS reached
    ) AS found ON wanted.segment_1 IS NOT DISTINCT FROM found.segment_1
)
SELECT
    answer."threshold" AS "threshold",
    answer."rows_flagged" AS "rows_flagged",
    answer."share_flagged" AS "share_flagged",
    answer."tp" AS "tp",
    answer."fp" AS "fp",
    answer."fn" AS "fn",
    answer."tn" AS "tn",
    answer."total_profit" AS "total_profit",
    answer."average_profit" AS "average_profit",
    answer."profit_low" AS "profit_low",
    answer."profit_high" AS "profit_high",
    answer."gain" AS "gain",
    answer."gain_low" AS "gain_low",
    answer."gain_high" AS "gain_high",
    answer."plateau_low" AS "plateau_low",
    answer."plateau_high" AS "plateau_high",
    answer."break_even_threshold" AS "break_even_threshold",
    answer."calibrated_threshold" AS "calibrated_threshold",
    answer.rows_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST;

-- roc_curve: The data of the ROC, precision-recall, gain and cumulative lift charts.
CREATE OR REPLACE TEMP MACRO roc_curve(
    source,
    actual,
    predicted,
    payoff := { 'tp': 1, 'fp': (-1), 'fn': (-1), 'tn': 1 },
    points := 500,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        struct_extract(payoff, 'tp') AS liftsql_tp_1,
        struct_extract(payoff, 'fp') AS liftsql_fp_1,
        struct_extract(payoff, 'fn') AS liftsql_fn_1,
        struct_extract(payoff, 'tn') AS liftsql_tn_1,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        TRY_CAST(liftsql_tp_1 AS DOUBLE) AS tp_1_value,
        TRY_CAST(liftsql_fp_1 AS DOUBLE) AS fp_1_value,
        TRY_CAST(liftsql_fn_1 AS DOUBLE) AS fn_1_value,
        TRY_CAST(liftsql_tn_1 AS DOUBLE) AS tn_1_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            predicted_1_value AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (NOT isnan(TRY_CAST(points AS DOUBLE))
                    AND TRY_CAST(points AS DOUBLE) = floor(TRY_CAST(points AS DOUBLE))
                    AND TRY_CAST(points AS DOUBLE) >= 3) IS NOT TRUE AND points IS NOT NULL AND CAST(points AS VARCHAR) <> 'all'
                        THEN 'points: must be a whole number of at least 3, or all, not ' || coalesce(CAST(points AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score), 0e0), 1e290) AS low_1,
                coalesce(-min(-predicted_1_score), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                min(tp_1_value) AS usual_tp,
                min(fp_1_value) AS usual_fp,
                min(fn_1_value) AS usual_fn,
                min(tn_1_value) AS usual_tn,
                NOT bool_or(typeof(liftsql_segment_1) <> '"NULL"')
                AND min(actual_value) >= 0
                AND max(tp_1_value) = usual_tp
                AND max(fp_1_value) = usual_fp
                AND max(fn_1_value) = usual_fn
                AND max(tn_1_value) = usual_tn
                AS is_usual,
                count(*) AS rows_probed
            FROM liftsql_checked
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CAST(actual_value > 0 AS DOUBLE) AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - low_1 AS above,
            (high_1 + margin_1) - score AS below,
            (above + abs(above)) / (below + abs(below) + margin_1 * 1e-18) AS odds,
            odds * 17592186044417e0 - (odds * 17592186044417e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket, if the call seems a simple one. A row that proves otherwise gets a huge bucket.
liftsql_tried AS MATERIALIZED (
    SELECT
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        0e0 AS lowest_label,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT
            * EXCLUDE (outcome, bucket),
            actual_value AS outcome,
            cell + 1e308 * (1e308 * (
                abs(tp_1_value - usual_tp) +
                abs(fp_1_value - usual_fp) +
                abs(fn_1_value - usual_fn) +
                abs(tn_1_value - usual_tn) +
                (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value
                + abs(actual_value * actual_value - actual_value)
            )) AS bucket
        FROM liftsql_rows
        WHERE is_usual
    ) AS scored
    GROUP BY bucket
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    WITH liftsql_trial AS MATERIALIZED (SELECT max(bucket) < 1e290 AS has_held FROM liftsql_tried)
    SELECT
        tried.*,
        positives * (usual_tp - usual_fn) + negatives * (usual_fp - usual_tn) AS gain_1,
        positives * abs(usual_tp - usual_fn) + negatives * abs(usual_fp - usual_tn) AS swing_1,
        positives * usual_fn + negatives * usual_tn AS base_1,
        positives * (abs(usual_tp) + abs(usual_fn)) + negatives * (abs(usual_fp) + abs(usual_tn)) AS scale_1,
        NULL AS segment_1
    FROM liftsql_tried AS tried
    CROSS JOIN liftsql_bounds
    WHERE (SELECT has_held FROM liftsql_trial)
    UNION ALL BY NAME
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (SELECT * FROM liftsql_rows WHERE (SELECT has_held IS NOT TRUE FROM liftsql_trial)) AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE (
                        actual_value IS NULL AND lower(trim(CAST(CASE
                            WHEN liftsql_is_csv
                            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                                THEN NULL
                            ELSE liftsql_actual
                        END AS VARCHAR))) <> ''
                        OR actual_value NOT IN (-1, 0, 1) AND isfinite(actual_value)
                    )
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tp_1
                END IS NOT NULL
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fp_1
                END IS NOT NULL
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fn_1
                END IS NOT NULL
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tn_1
                END IS NOT NULL
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR min(lowest_label) < 0 OR positive IS NOT NULL AND sum(positives) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
                    THEN 'actual: the column holds ''' || '-1'' and ''0''. Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(scale_1) AS all_scale_1,
                count(*) AS span_count,
                min(score_min) AS lowest_score,
                max(score_max) AS highest_score,
                sum(row_count) AS all_rows,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_0
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                lead(bucket) OVER downward AS next_bucket,
                lag(score_min) OVER downward AS score_above,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_0
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain + ((swing_1 - gain_1) / 2) AS best_case,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    (
                        best_cutoff IS NULL
                        OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                        OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                    )
                    OR (
                        (
                            NOT (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) IS NOT NULL)
                            OR span_count < TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
                        )
                        OR all_rows <= 10 * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
                        OR floor(rows_through * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows) > floor((rows_through - row_count) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows)
                        AND sum(row_count) OVER (PARTITION BY segment_1, bucket) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) > 4 * all_rows
                    )
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each part of their width.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, span_low, floor((score / 2 - span_low / 2) / (span_high / 2 - span_low / 2) * 64)
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_2 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                segment_1,
                sum(scale_1) AS all_scale_1,
                count(*) AS span_count,
                min(score_min) AS lowest_score,
                max(score_max) AS highest_score,
                sum(row_count) AS all_rows,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_1
            GROUP BY segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                lead(bucket) OVER downward AS next_bucket,
                lag(score_min) OVER downward AS score_above,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_1
            WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain + ((swing_1 - gain_1) / 2) AS best_case,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
            ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    (
                        best_cutoff IS NULL
                        OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                        OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                    )
                    OR (
                        (
                            NOT (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) IS NOT NULL)
                            OR span_count < TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
                        )
                        OR all_rows <= 10 * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
                        OR floor(rows_through * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows) > floor((rows_through - row_count) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows)
                        AND sum(row_count) OVER (PARTITION BY segment_1, bucket) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) > 4 * all_rows
                    )
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_2 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_2
    )
    SELECT
        scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_2 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
    END
    GROUP BY scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_2 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_2
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_2
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_1 AS kept
        ANTI JOIN liftsql_opened_2 AS opened ON kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_2
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- One row per segment.
liftsql_totals AS MATERIALIZED (
    SELECT
        segment_1,
        sum(gain_1) AS all_gain_1,
        sum(base_1) AS all_base_1,
        sum(scale_1) AS all_scale_1,
        count(*) AS span_count,
        min(score_min) AS lowest_score,
        max(score_max) AS highest_score,
        sum(row_count) AS all_rows,
        min(if(positives > 0, score_min, NULL)) AS lowest_positive,
        min(if(negatives > 0, score_min, NULL)) AS lowest_negative,
        sum(positives) AS all_positives,
        sum(negatives) AS all_negatives
    FROM liftsql_spans_2
    GROUP BY segment_1
),
-- One row per candidate, with all that it flags.
liftsql_running AS (
    SELECT
        *,
        coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
        lead(bucket) OVER downward AS next_bucket,
        lag(score_min) OVER downward AS score_above,
        sum(negatives) OVER downward AS fp,
        sum(row_count) OVER downward AS rows_through,
        sum(positives) OVER downward AS tp
    FROM (
        SELECT * FROM liftsql_spans_2
        UNION ALL BY NAME
        SELECT
            totals.segment_1,
            -- An empty span at infinity, which flags nobody.
            CAST('inf' AS DOUBLE) AS score_min,
            CAST('inf' AS DOUBLE) AS score_max,
            0e0 AS row_count,
            0e0 AS positives,
            0e0 AS negatives
        FROM liftsql_totals AS totals
    ) AS with_empty
    WINDOW downward AS (PARTITION BY segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
),
liftsql_candidates AS (
    SELECT
        * EXCLUDE (totals.segment_1),
        -- Below a class's last row none of it is left, whatever rounding says.
        CASE WHEN score_min > lowest_positive THEN abs(all_positives - tp) ELSE 0e0 END AS fn,
        CASE WHEN score_min > lowest_negative THEN abs(all_negatives - fp) ELSE 0e0 END AS tn,
        all_positives + all_negatives AS all_weight,
        (gain_through_1) AS net_gain
    FROM liftsql_running AS running
    INNER JOIN liftsql_totals AS totals ON running.segment_1 IS NOT DISTINCT FROM totals.segment_1
),
-- One row per candidate, with what it achieves.
liftsql_rated AS MATERIALIZED (
    SELECT
        *,
        net_gain AS objective,
        1e-12 * (all_scale_1) AS slack
    FROM liftsql_candidates
),
-- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
liftsql_best AS (
    SELECT
        rated.segment_1,
        any_value(peak) AS peak,
        any_value(slack) AS any_slack,
        max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
    FROM liftsql_rated AS rated
    INNER JOIN (
        SELECT segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY segment_1
    ) AS peaks ON rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
    GROUP BY ALL
),
-- The candidates, each with the best of its segment and payoff.
liftsql_optimum AS (
    SELECT rated.*, peak, best_cutoff
    FROM liftsql_rated AS rated
    INNER JOIN liftsql_best AS best ON rated.segment_1 IS NOT DISTINCT FROM best.segment_1
),
liftsql_stepped AS (
    SELECT
        *,
        CASE
            WHEN isfinite(score_min)
            AND NOT (all_rows <= 10 * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE))
            AND (
                bucket <> next_bucket
                OR floor(rows_through * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows) > floor((rows_through - row_count) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) / all_rows)
                AND sum(row_count) OVER (PARTITION BY segment_1, bucket) * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) > 4 * all_rows
            )
                THEN floor((
                    tp / greatest(all_positives, 5e-324)
                    + fp / greatest(all_negatives, 5e-324)
                    + (highest_score / 2 - score_min / 2) / greatest(highest_score / 2 - lowest_score / 2, 5e-324)
                ) / 3 * (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) - 3) + 1e-9)
        END AS step,
        (
            (
                NOT (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) IS NOT NULL)
                OR span_count < TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
            )
            OR score_min IN (best_cutoff, lowest_score)
            OR isinf(score_min)
            OR all_rows <= 10 * TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE)
            AND floor((
                tp / greatest(all_positives, 5e-324)
                + fp / greatest(all_negatives, 5e-324)
                + (highest_score / 2 - score_min / 2) / greatest(highest_score / 2 - lowest_score / 2, 5e-324)
            ) / 3 * (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) - 3) + 1e-9) > floor((
                (tp - positives) / greatest(all_positives, 5e-324)
                + (fp - negatives) / greatest(all_negatives, 5e-324)
                + (highest_score / 2 - least(score_above, highest_score) / 2) / greatest(highest_score / 2 - lowest_score / 2, 5e-324)
            ) / 3 * (TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) - 3) + 1e-9)
        ) AS is_kept
    FROM liftsql_optimum
),
liftsql_answer AS (
    SELECT
        segment_1,
        score_min AS threshold,
        CAST(rows_through AS BIGINT) AS rows_flagged,
        (tp + fp) / nullif((tp + fp) + (fn + tn), 0) AS share_flagged,
        tp,
        fp,
        fn,
        tn,
        (all_base_1 + gain_through_1) AS total_profit,
        total_profit / nullif(all_weight, 0) AS average_profit,
        tp / nullif(tp + fn, 0) AS tpr,
        fp / nullif(fp + tn, 0) AS fpr,
        tn / nullif(fp + tn, 0) AS tnr,
        tp / nullif(tp + fp, 0) AS "precision",
        tn / nullif(tn + fn, 0) AS npv,
        (tp + tn) / nullif((tp + fp) + (fn + tn), 0) AS accuracy,
        (2 * tp) / nullif(2 * tp + fp + fn, 0) AS f1,
        (tp * tn - fp * fn) / nullif(sqrt((tp + fp) * (tn + fn)) * sqrt((tp + fn) * (tn + fp)), 0) AS mcc,
        (tp * all_weight) / nullif((tp + fp) * all_positives, 0) AS lift,
        (tn * all_weight) / nullif((tn + fn) * all_negatives, 0) AS lift_negative,
        -- Net benefit reads the threshold as a probability.
        CASE
            WHEN score_min >= 0 AND score_min < 1
                THEN (tp - fp * score_min / (1 - score_min)) / nullif(all_weight, 0)
        END AS net_benefit,
        score_min = best_cutoff AS is_best,
        CASE WHEN NOT isfinite(slack) THEN 'payoff: the total profit is too large for a double. Scale the payoff down.' END AS problem
    FROM liftsql_stepped
    WHERE is_kept OR step IS NOT NULL
    QUALIFY is_kept OR step < TRY_CAST(CAST(points AS VARCHAR) AS DOUBLE) - 3 AND score_min = min(score_min) OVER (PARTITION BY segment_1, step)
)
SELECT
    answer."threshold" AS "threshold",
    answer."rows_flagged" AS "rows_flagged",
    answer."share_flagged" AS "share_flagged",
    answer."tp" AS "tp",
    answer."fp" AS "fp",
    answer."fn" AS "fn",
    answer."tn" AS "tn",
    answer."total_profit" AS "total_profit",
    answer."average_profit" AS "average_profit",
    answer."tpr" AS "tpr",
    answer."fpr" AS "fpr",
    answer."tnr" AS "tnr",
    answer."precision" AS "precision",
    answer."npv" AS "npv",
    answer."accuracy" AS "accuracy",
    answer."f1" AS "f1",
    answer."mcc" AS "mcc",
    answer."lift" AS "lift",
    answer."lift_negative" AS "lift_negative",
    answer."net_benefit" AS "net_benefit",
    answer."is_best" AS "is_best",
    answer.rows_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST,
    answer.threshold DESC NULLS LAST;

-- roc_summary: AUC, Gini, KS, average precision, log loss and Brier score.
CREATE OR REPLACE TEMP MACRO roc_summary(
    source,
    actual,
    predicted,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL,
    intervals := FALSE
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) = 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            predicted_1_value AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (TRY_CAST(intervals AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'intervals: must be true or false, not ' || coalesce(CAST(intervals AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                count(*) AS rows_probed
            FROM (
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CAST(actual_value > 0 AS DOUBLE) AS outcome,
        predicted_1_score AS score
    FROM liftsql_checked
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN 0e0 END AS bucket
    FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM liftsql_rows AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE (
                        actual_value IS NULL AND lower(trim(CAST(CASE
                            WHEN liftsql_is_csv
                            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                                THEN NULL
                            ELSE liftsql_actual
                        END AS VARCHAR))) <> ''
                        OR actual_value NOT IN (-1, 0, 1) AND isfinite(actual_value)
                    )
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR min(lowest_label) < 0 OR positive IS NOT NULL AND sum(positives) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
                    THEN 'actual: the column holds ''' || '-1'' and ''0''. Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- One row per row or, where scores repeat, per score and class.
liftsql_items AS NOT MATERIALIZED (
    SELECT
        segment_1, score, outcome,
        liftsql_weight,
        weight_value AS size
    FROM (SELECT * FROM liftsql_rows WHERE is_usable) AS usable
),
liftsql_sides AS (
    SELECT
        segment_1,
        sum(size * -ln(greatest(abs(1 - outcome - score), 2.220446049250313e-16))) AS surprise,
        sum(size * (outcome - score) * (outcome - score)) AS squared_error,
        sum(size * outcome) AS all_positives,
        sum(size * (1 - outcome)) AS all_negatives
    FROM liftsql_items
    GROUP BY segment_1
),
-- A row's placement is the share of the other class that it is ranked rightly against; ties count half.
liftsql_placed AS (
    SELECT
        ranked.segment_1, ranked.outcome,
        size AS size,
        size * size AS size_2, 1e0 AS item_rows,
        own_score_start,
        all_score_through AS all_score_end,
        own_score_through AS own_score_end,
        all_score_start - own_score_start AS other_score_start,
        all_score_end - own_score_end AS other_score_end,
        (other_score_start + other_score_end) / 2 AS other_score,
        CASE
            WHEN outcome = 1 THEN 1 - other_score / nullif(all_negatives, 0)
            ELSE other_score / nullif(all_positives, 0)
        END AS score_placement,
        all_positives,
        all_negatives
    FROM (
        SELECT
            *,
            sum(size) OVER (PARTITION BY segment_1, outcome ORDER BY score DESC) AS own_score_through,
            own_score_through - sum(size) OVER (PARTITION BY segment_1, outcome ORDER BY score DESC RANGE CURRENT ROW) AS own_score_start,
        FROM (
            SELECT
                *,
                sum(size) OVER (PARTITION BY segment_1 ORDER BY score DESC) AS all_score_through,
                all_score_through - sum(size) OVER (PARTITION BY segment_1 ORDER BY score DESC RANGE CURRENT ROW) AS all_score_start,
            FROM liftsql_items
            WHERE typeof(liftsql_weight) <> '"NULL"'
        ) AS among_all
        WHERE (outcome = 1 OR intervals)
    ) AS ranked
    INNER JOIN liftsql_sides AS sides ON ranked.segment_1 IS NOT DISTINCT FROM sides.segment_1
UNION ALL
    SELECT
        ranked.segment_1, ranked.outcome,
        1e0 AS size,
        1e0 AS size_2, 1e0 AS item_rows,
        own_score_start,
        floor(all_score_through * (all_positives + all_negatives) + 0.5e0) AS all_score_end,
        floor(own_score_through * (CASE WHEN outcome = 1 THEN all_positives ELSE all_negatives END) + 0.5e0) AS own_score_end,
        all_score_start - own_score_start AS other_score_start,
        all_score_end - own_score_end AS other_score_end,
        (other_score_start + other_score_end) / 2 AS other_score,
        CASE
            WHEN outcome = 1 THEN 1 - other_score / nullif(all_negatives, 0)
            ELSE other_score / nullif(all_positives, 0)
        END AS score_placement,
        all_positives,
        all_negatives
    FROM (
        SELECT
            *,
            cume_dist() OVER (PARTITION BY segment_1, outcome ORDER BY score DESC) AS own_score_through,
            CAST(rank() OVER (PARTITION BY segment_1, outcome ORDER BY score DESC) - 1 AS DOUBLE) AS own_score_start,
        FROM (
            SELECT
                *,
                cume_dist() OVER (PARTITION BY segment_1 ORDER BY score DESC) AS all_score_through,
                CAST(rank() OVER (PARTITION BY segment_1 ORDER BY score DESC) - 1 AS DOUBLE) AS all_score_start,
            FROM liftsql_items
            WHERE NOT (typeof(liftsql_weight) <> '"NULL"')
        ) AS among_all
        WHERE (outcome = 1 OR intervals)
    ) AS ranked
    INNER JOIN liftsql_sides AS sides ON ranked.segment_1 IS NOT DISTINCT FROM sides.segment_1
),
liftsql_areas AS (
    SELECT
        segment_1,
        (sum(size * score_placement) FILTER (WHERE outcome = 1)) / nullif(sum(size) FILTER (WHERE outcome = 1), 0) AS area,
        1.959963984540054e0 * sqrt(
            abs(sum(size_2 * pow(score_placement, 2)) FILTER (WHERE outcome = 1) - 2 * area * sum(size_2 * score_placement) FILTER (WHERE outcome = 1) + area * area * sum(size_2) FILTER (WHERE outcome = 1))
            * CASE WHEN sum(item_rows) FILTER (WHERE outcome = 1) > 1 THEN sum(item_rows) FILTER (WHERE outcome = 1) / (sum(item_rows) FILTER (WHERE outcome = 1) - 1) END
            / nullif(pow(sum(size) FILTER (WHERE outcome = 1), 2), 0) +
            abs(sum(size_2 * pow(score_placement, 2)) FILTER (WHERE outcome = 0) - 2 * area * sum(size_2 * score_placement) FILTER (WHERE outcome = 0) + area * area * sum(size_2) FILTER (WHERE outcome = 0))
            * CASE WHEN sum(item_rows) FILTER (WHERE outcome = 0) > 1 THEN sum(item_rows) FILTER (WHERE outcome = 0) / (sum(item_rows) FILTER (WHERE outcome = 0) - 1) END
            / nullif(pow(sum(size) FILTER (WHERE outcome = 0), 2), 0)
        ) AS reach,
        (sum(size * own_score_end / nullif(all_score_end, 0)) FILTER (WHERE outcome = 1)) / nullif(sum(size) FILTER (WHERE outcome = 1), 0) AS mean_precision,
        -- The true positive rate leads by most just after a run with events, and trails by most just before one.
        max(greatest(
            own_score_end / nullif(all_positives, 0) - other_score_end / nullif(all_negatives, 0),
            other_score_start / nullif(all_negatives, 0) - own_score_start / nullif(all_positives, 0)
        )) FILTER (WHERE outcome = 1) AS widest_gap
    FROM liftsql_placed
    GROUP BY segment_1
),
liftsql_answer AS (
    SELECT
        summed.segment_1,
        CASE WHEN area < 0 THEN 0 WHEN area > 1 THEN 1 ELSE area END AS auc,
        2 * auc - 1 AS gini,
        CASE WHEN area - reach < 0 THEN 0 WHEN area - reach > 1 THEN 1 ELSE area - reach END AS auc_low,
        CASE WHEN area + reach < 0 THEN 0 WHEN area + reach > 1 THEN 1 ELSE area + reach END AS auc_high,
        CASE WHEN widest_gap < 0 THEN 0 WHEN widest_gap > 1 THEN 1 ELSE widest_gap END AS ks,
        CASE WHEN mean_precision < 0 THEN 0 WHEN mean_precision > 1 THEN 1 ELSE mean_precision END AS average_precision,
        CASE WHEN score_min >= 0 AND score_max <= 1 THEN nullif(all_positives + all_negatives, 0) END AS judged_weight,
        surprise / judged_weight AS log_loss,
        squared_error / judged_weight AS brier
    FROM liftsql_spans_0 AS summed
    LEFT JOIN liftsql_sides AS sides ON summed.segment_1 IS NOT DISTINCT FROM sides.segment_1
    LEFT JOIN liftsql_areas AS areas ON summed.segment_1 IS NOT DISTINCT FROM areas.segment_1
)
SELECT
    answer."auc" AS "auc",
    answer."gini" AS "gini",
    answer."ks" AS "ks",
    answer."average_precision" AS "average_precision",
    answer."log_loss" AS "log_loss",
    answer."brier" AS "brier",
    COLUMNS(lambda name: name = 'rows_skipped' OR (intervals AND name IN ('auc_low', 'auc_high'))),
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
ORDER BY answer.segment_1 ASC NULLS LAST;

-- score_distribution: The weight of each class in equal-width bands of score.
CREATE OR REPLACE TEMP MACRO score_distribution(
    source,
    actual,
    predicted,
    bins := 50,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) = 0
        AND isfinite(predicted_1_score) AS is_usable
    FROM (
        SELECT
            *,
            predicted_1_value AS predicted_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row per segment: what each of its rows must know of the whole.
liftsql_prelude AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        SELECT
            segment_1,
            min(predicted_1_score) AS min_of_predicted_1_score,
            max(predicted_1_score) AS max_of_predicted_1_score,
            min_of_predicted_1_score / 2 AS origin_of_predicted_1_score,
            coalesce(nullif(max_of_predicted_1_score / 2 - origin_of_predicted_1_score, 0), 1) AS width_of_predicted_1_score,
            count(*) AS prelude_rows
        FROM liftsql_checked
        WHERE is_usable
        GROUP BY segment_1
    ) AS liftsql_few
),
liftsql_prepared AS NOT MATERIALIZED (
    SELECT
        each_row.*,
        origin_of_predicted_1_score AS origin_1,
        width_of_predicted_1_score AS width_1
    FROM liftsql_checked AS each_row
    LEFT JOIN liftsql_prelude AS prelude ON each_row.segment_1 IS NOT DISTINCT FROM prelude.segment_1
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (NOT isnan(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) = floor(TRY_CAST(bins AS DOUBLE))
                    AND TRY_CAST(bins AS DOUBLE) >= 1
                    AND TRY_CAST(bins AS DOUBLE) <= 10000) IS NOT TRUE
                        THEN 'bins: must be a whole number from 1 to 10,000, not ' || coalesce(CAST(bins AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                count(*) AS rows_probed
            FROM (
                (SELECT * FROM liftsql_prepared LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CAST(actual_value > 0 AS DOUBLE) AS outcome,
        predicted_1_score AS score
    FROM liftsql_prepared
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE
            WHEN is_usable THEN TRY_CAST(floor((score * 0.5e0 - origin_1) / width_1 * bins + 1e-10) AS INTEGER)
        END AS bucket
    FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    SELECT
        scored.segment_1,
        scored.bucket AS bucket,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM liftsql_rows AS scored
    GROUP BY segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        count_if(NOT is_skipped) AS rows_used,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE (
                        actual_value IS NULL AND lower(trim(CAST(CASE
                            WHEN liftsql_is_csv
                            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                                THEN NULL
                            ELSE liftsql_actual
                        END AS VARCHAR))) <> ''
                        OR actual_value NOT IN (-1, 0, 1) AND isfinite(actual_value)
                    )
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((bool_or(bucket IS NULL) OR min(lowest_label) < 0 OR positive IS NOT NULL AND sum(positives) = 0), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
                    THEN 'actual: the column holds ''' || '-1'' and ''0''. Say which label is the event, with positive.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 1
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- One row per band, empty ones too. A constant score has one.
liftsql_bands AS (
    SELECT *, unnest(generate_series(1, band_count)) AS bin
    FROM (
        SELECT
            segment_1,
            min_of_predicted_1_score AS lowest,
            max_of_predicted_1_score AS highest,
            CAST(CASE WHEN lowest < highest THEN bins ELSE 1 END AS BIGINT) AS band_count
        FROM liftsql_prelude
    ) AS ranges
),
liftsql_answer AS (
    SELECT
        band.segment_1,
        bin,
        lowest * (1 - (bin - 1) * 1e0 / band_count) + highest * ((bin - 1) * 1e0 / band_count) AS score_low,
        lowest * (1 - bin * 1e0 / band_count) + highest * (bin * 1e0 / band_count) AS score_high,
        CAST(coalesce(inside.row_count, 0) + coalesce(closing.row_count, 0) AS BIGINT) AS row_count,
        coalesce(inside.positives, 0) + coalesce(closing.positives, 0) AS positive_weight,
        coalesce(inside.negatives, 0) + coalesce(closing.negatives, 0) AS negative_weight
    FROM liftsql_bands AS band
    LEFT JOIN liftsql_spans_0 AS inside ON band.segment_1 IS NOT DISTINCT FROM inside.segment_1 AND bin = inside.bucket + 1
    -- The highest score closes the last band.
    LEFT JOIN (SELECT * FROM liftsql_spans_0 WHERE bucket = bins) AS closing
        ON band.segment_1 IS NOT DISTINCT FROM closing.segment_1 AND bin = closing.bucket
)
SELECT
    answer."bin" AS "bin",
    answer."score_low" AS "score_low",
    answer."score_high" AS "score_high",
    answer."row_count" AS "row_count",
    answer."positive_weight" AS "positive_weight",
    answer."negative_weight" AS "negative_weight",
    answer.rows_skipped,
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
ORDER BY answer.segment_1 ASC NULLS LAST,
    answer.bin ASC NULLS LAST;

-- compare_models: Best profit and AUC of a model beside those of each challenger.
CREATE OR REPLACE TEMP MACRO compare_models(
    source,
    actual,
    predicted,
    challenger,
    payoff := { 'tp': 1, 'fp': (-1), 'fn': (-1), 'tn': 1 },
    holdout := NULL,
    weight := NULL,
    slice := TRUE,
    segment := NULL,
    positive := NULL,
    intervals := FALSE
) AS TABLE
WITH
-- One row per row of the slice: the arguments as given.
liftsql_inputs AS NOT MATERIALIZED (
    SELECT
        liftsql_is_csv,
        actual AS liftsql_actual,
        predicted AS liftsql_predicted_1,
        challenger AS liftsql_challenger_1,
        struct_extract(payoff, 'tp') AS liftsql_tp_1,
        struct_extract(payoff, 'fp') AS liftsql_fp_1,
        struct_extract(payoff, 'fn') AS liftsql_fn_1,
        struct_extract(payoff, 'tn') AS liftsql_tn_1,
        holdout AS liftsql_holdout,
        weight AS liftsql_weight,
        segment AS liftsql_segment_1
    FROM query(format(
        'SELECT *, {0} AS liftsql_is_csv FROM ' || CASE
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$')
                THEN 'read_csv(''{1}'', sample_size = -1, union_by_name = {2}, quote = ''"'', escape = ''"'', comment = '''')'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[.](json|jsonl|ndjson)([.]gz|[.]zst)?$')
                THEN 'read_json(''{1}'', sample_size = -1, union_by_name = {2})'
            WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$')
                THEN 'read_parquet(''{1}'', union_by_name = {2})'
            ELSE 'query_table(''{1}'')'
        END || ' AS liftsql_read ' || if(regexp_matches(CAST(source AS VARCHAR), '(?i)[.]tsv([.]gz|[.]zst)?$'), 'WHERE CASE
            WHEN typeof(COLUMNS(*)) <> ''VARCHAR'' THEN TRUE
            WHEN contains(CAST(COLUMNS(*) AS VARCHAR), chr(10)) AND contains(CAST(COLUMNS(*) AS VARCHAR), chr(9))
                THEN error(''source: a quoted value holds tabs and line ends, so it may be whole rows. Pass a view on read_csv, with quote = '''''''' if so.'')
            ELSE TRUE
        END', ''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[.][ct]sv([.]gz|[.]zst)?$') OR getvariable('liftsql_text_' || CAST(source AS VARCHAR)) IS NOT NULL,
        replace(CAST(source AS VARCHAR), '''', ''''''),
        regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*$')
    )) AS liftsql_source
    WHERE slice
),
-- One row per row of the slice, with every input as a number.
liftsql_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        liftsql_segment_1 AS segment_1,
        coalesce(CAST(liftsql_holdout AS BOOLEAN), FALSE) AS is_holdout,
        TRY_CAST(liftsql_predicted_1 AS DOUBLE) AS predicted_1_value,
        TRY_CAST(liftsql_challenger_1 AS DOUBLE) AS challenger_1_value,
        TRY_CAST(liftsql_tp_1 AS DOUBLE) AS tp_1_value,
        TRY_CAST(liftsql_fp_1 AS DOUBLE) AS fp_1_value,
        TRY_CAST(liftsql_fn_1 AS DOUBLE) AS fn_1_value,
        TRY_CAST(liftsql_tn_1 AS DOUBLE) AS tn_1_value,
        CASE WHEN typeof(liftsql_weight) <> '"NULL"' THEN TRY_CAST(liftsql_weight AS DOUBLE) ELSE 1e0 END AS weight_value,
        CASE
            WHEN positive IS NOT NULL AND typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('1', '1.0', 'true', 'yes') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('1', '1.0', 'true', 'yes') AS DOUBLE)
                    WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('0', '0.0', 'false', 'no') THEN CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') IN ('0', '0.0', 'false', 'no') AS DOUBLE)
                    ELSE CAST(nullif(lower(trim(CAST(CASE
                        WHEN liftsql_is_csv
                        AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                            THEN NULL
                        ELSE liftsql_actual
                    END AS VARCHAR))), '') = lower(trim(CAST(positive AS VARCHAR))) AS DOUBLE)
                END
            WHEN positive IS NOT NULL
                THEN CASE
                    WHEN TRY_CAST(liftsql_actual AS DOUBLE) = CASE
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                        WHEN lower(trim(CAST(positive AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                        ELSE TRY_CAST(CAST(positive AS VARCHAR) AS DOUBLE)
                    END THEN 1e0
                    WHEN isfinite(TRY_CAST(liftsql_actual AS DOUBLE)) THEN 0e0
                    ELSE TRY_CAST(liftsql_actual AS DOUBLE)
                END
            WHEN typeof(liftsql_actual) SIMILAR TO 'VARCHAR.*|ENUM.*'
                THEN CASE
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('yes', 'y', 'true') THEN 1e0
                    WHEN lower(trim(CAST(liftsql_actual AS VARCHAR))) IN ('no', 'n', 'false') THEN 0e0
                    ELSE TRY_CAST(CAST(liftsql_actual AS VARCHAR) AS DOUBLE)
                END
            ELSE TRY_CAST(liftsql_actual AS DOUBLE)
        END AS actual_value
    FROM liftsql_inputs
),
-- The same rows, with each model's score and whether they can be used.
liftsql_checked AS NOT MATERIALIZED (
    SELECT
        *,
        abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
        AND isfinite(challenger_1_score) AS is_usable
    FROM (
        SELECT
            *,
            predicted_1_value AS predicted_1_score,
            challenger_1_value AS challenger_1_score
        FROM liftsql_numbers
    ) AS rated
),
-- One row: why the files cannot be read together, if so.
liftsql_files AS MATERIALIZED (
    SELECT min(problem) AS problem FROM query(CASE
        WHEN regexp_matches(CAST(source AS VARCHAR), '(?i)[*?[].*[.]parquet$') THEN format('SELECT
    column_name,
    concat(
        ''source: column "'', column_name, ''" has '', scale, '' decimals in '', file_name,
        '', but beside the other files it would be rounded to '', kept, ''. Store it with one type in all files, such as DOUBLE.''
    ) AS problem
FROM (
    SELECT column_name, TRY_CAST(regexp_extract(column_type, ''^DECIMAL[(]38, ?([0-9]+)[)]$'', 1) AS INTEGER) AS kept
    FROM (DESCRIBE FROM read_parquet(''{0}'', union_by_name = true))
) AS together
INNER JOIN (
    -- A schema is listed depth first. At a column, unlike a nested field, fewer entries are left to come than ever before.
    SELECT * FROM (
        SELECT *, sum(coalesce(num_children, 0) - 1) OVER so_far - coalesce(num_children, 0) AS to_come
        FROM parquet_schema(''{0}'')
        WINDOW so_far AS (PARTITION BY file_name ORDER BY column_id)
        QUALIFY column_id > 0
    ) AS entries
    QUALIFY coalesce(to_come < min(to_come) OVER (
        PARTITION BY file_name ORDER BY column_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), TRUE)
) AS stored ON lower(name) = lower(column_name) AND scale > kept
ORDER BY ALL', replace(CAST(source AS VARCHAR), '''', ''''''))
        ELSE 'SELECT CAST(NULL AS VARCHAR) AS problem'
    END)
),
-- One row: the range that the buckets are fitted to.
liftsql_bounds AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            *,
            coalesce(
                CASE
                    WHEN (TRY_CAST(intervals AS BOOLEAN) IS NOT NULL) IS NOT TRUE
                        THEN 'intervals: must be true or false, not ' || coalesce(CAST(intervals AS VARCHAR), 'NULL') || '.'
                END,
                (SELECT problem FROM liftsql_files)
            ) AS argument_problem
        FROM (
            SELECT
                least(coalesce(min(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0), 1e290) AS low_1,
                coalesce(max(predicted_1_score) FILTER (WHERE isfinite(predicted_1_score)), 0e0) AS high_1,
                (abs(high_1) / 2 + abs(low_1) / 2) * 1e-15 + 1e-280 AS margin_1,
                least(coalesce(min(challenger_1_score) FILTER (WHERE isfinite(challenger_1_score)), 0e0), 1e290) AS low_2,
                coalesce(max(challenger_1_score) FILTER (WHERE isfinite(challenger_1_score)), 0e0) AS high_2,
                (abs(high_2) / 2 + abs(low_2) / 2) * 1e-15 + 1e-280 AS margin_2,
                bool_or(typeof(liftsql_holdout) <> '"NULL"') AS has_holdout,
                min(tp_1_value) AS usual_tp,
                min(fp_1_value) AS usual_fp,
                min(fn_1_value) AS usual_fn,
                min(tn_1_value) AS usual_tn,
                NOT bool_or(typeof(liftsql_segment_1) <> '"NULL"')
                AND min(actual_value) >= 0
                AND max(tp_1_value) = usual_tp
                AND max(fp_1_value) = usual_fp
                AND max(fn_1_value) = usual_fn
                AND max(tn_1_value) = usual_tn
                AS is_usual,
                count(*) AS rows_probed
            FROM (
                SELECT * REPLACE (NULL AS actual_value) FROM liftsql_checked USING SAMPLE 1 PERCENT (SYSTEM, 1)
                UNION ALL
                (SELECT * FROM liftsql_checked LIMIT 4096)
            ) AS probe
        ) AS probed
    ) AS bounds
    WHERE CASE WHEN argument_problem IS NULL THEN TRUE ELSE error(argument_problem) END
),
-- One row per row and model.
liftsql_modelled AS NOT MATERIALIZED (
    SELECT
        *,
        CAST(actual_value > 0 AS DOUBLE) AS outcome,
        CASE model_id WHEN 1 THEN predicted_1_score WHEN 2 THEN challenger_1_score END AS score
    FROM liftsql_checked
    CROSS JOIN (VALUES (1), (2)) AS model_ids (model_id)
),
-- The same rows with their buckets, which never decrease with the score. NULL if the row cannot be used.
liftsql_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE WHEN is_usable THEN cell END AS bucket
    FROM (
        SELECT
            *,
            score - CASE model_id WHEN 1 THEN low_1 WHEN 2 THEN low_2 END AS above,
            (CASE model_id WHEN 1 THEN high_1 WHEN 2 THEN high_2 END + CASE model_id WHEN 1 THEN margin_1 WHEN 2 THEN margin_2 END) - score AS below,
            (above + abs(above)) / (below + abs(below) + CASE model_id WHEN 1 THEN margin_1 WHEN 2 THEN margin_2 END * 1e-18) AS odds,
            odds * 8796093022209e0 - (odds * 8796093022209e0 - odds) AS cell
        FROM liftsql_modelled AS scored CROSS JOIN liftsql_bounds
    ) AS celled
),
-- One span per bucket, if the call seems a simple one. A row that proves otherwise gets a huge bucket.
liftsql_tried AS MATERIALIZED (
    SELECT
        scored.model_id,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        0e0 AS lowest_label,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT
            * EXCLUDE (outcome, bucket),
            actual_value AS outcome,
            cell + 1e308 * (1e308 * (
                abs(tp_1_value - usual_tp) +
                abs(fp_1_value - usual_fp) +
                abs(fn_1_value - usual_fn) +
                abs(tn_1_value - usual_tn) +
                (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value
                + abs(actual_value * actual_value - actual_value)
                + 0 * predicted_1_score
                + 0 * challenger_1_score
            )) AS bucket
        FROM liftsql_rows
        WHERE is_usual
    ) AS scored
    WHERE NOT is_holdout OR bucket IS NULL
    GROUP BY model_id, bucket
),
-- One span per bucket.
liftsql_coarse AS MATERIALIZED (
    WITH liftsql_trial AS MATERIALIZED (SELECT max(bucket) < 1e290 AS has_held FROM liftsql_tried)
    SELECT
        tried.*,
        positives * (usual_tp - usual_fn) + negatives * (usual_fp - usual_tn) AS gain_1,
        positives * abs(usual_tp - usual_fn) + negatives * abs(usual_fp - usual_tn) AS swing_1,
        positives * usual_fn + negatives * usual_tn AS base_1,
        positives * (abs(usual_tp) + abs(usual_fn)) + negatives * (abs(usual_fp) + abs(usual_tn)) AS scale_1,
        NULL AS segment_1
    FROM liftsql_tried AS tried
    CROSS JOIN liftsql_bounds
    WHERE (SELECT has_held FROM liftsql_trial)
    UNION ALL BY NAME
    SELECT
        scored.model_id, scored.segment_1,
        scored.bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (SELECT * FROM liftsql_rows WHERE (SELECT has_held IS NOT TRUE FROM liftsql_trial)) AS scored
    WHERE NOT is_holdout OR bucket IS NULL
    GROUP BY model_id, segment_1, bucket
),
-- One row per segment, from a scan that runs only if some row is in doubt.
liftsql_audit AS MATERIALIZED (
    SELECT
        segment_1,
        count_if(is_skipped) AS rows_skipped,
        count_if(NOT is_skipped) AS rows_used,
        count_if(NOT is_skipped AND is_holdout) AS rows_held_out,
        count_if(actual_value = 1) AS ones,
        count_if(actual_value = 0) AS zeros,
        count_if(actual_value = -1) AS minus_ones,
        min(unmatched) AS first_label,
        max(unmatched) AS last_label,
        min(row_problem) AS row_problem
    FROM (
        SELECT
            *,
            is_usable IS NOT TRUE AS is_skipped,
            CASE
                WHEN CASE
                    WHEN positive IS NOT NULL THEN actual_value = 0
                    ELSE (
                        actual_value IS NULL AND lower(trim(CAST(CASE
                            WHEN liftsql_is_csv
                            AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_actual AS VARCHAR)))
                                THEN NULL
                            ELSE liftsql_actual
                        END AS VARCHAR))) <> ''
                        OR actual_value NOT IN (-1, 0, 1) AND isfinite(actual_value)
                    )
                END
                    THEN left(lower(trim(CAST(liftsql_actual AS VARCHAR))), 80)
            END AS unmatched,
            CASE WHEN is_usable THEN NULL ELSE CASE
                WHEN abs(actual_value) = CAST('inf' AS DOUBLE)
                    THEN 'actual: the column holds ''' || left(CAST(liftsql_actual AS VARCHAR), 80) || ''', which is infinite'
                WHEN predicted_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_predicted_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_predicted_1
                END IS NOT NULL
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(predicted_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'predicted: the column holds ''' || left(CAST(liftsql_predicted_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN challenger_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_challenger_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_challenger_1
                END IS NOT NULL
                    THEN 'challenger: the column holds ''' || left(CAST(liftsql_challenger_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(challenger_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'challenger: the column holds ''' || left(CAST(liftsql_challenger_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tp_1
                END IS NOT NULL
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tp holds ''' || left(CAST(liftsql_tp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fp_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fp_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fp_1
                END IS NOT NULL
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fp_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fp holds ''' || left(CAST(liftsql_fp_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN fn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_fn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_fn_1
                END IS NOT NULL
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(fn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: fn holds ''' || left(CAST(liftsql_fn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN tn_1_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_tn_1 AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_tn_1
                END IS NOT NULL
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(tn_1_value) = CAST('inf' AS DOUBLE)
                    THEN 'payoff: tn holds ''' || left(CAST(liftsql_tn_1 AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value IS NULL AND CASE
                    WHEN liftsql_is_csv
                    AND list_contains(['', 'NA', 'N/A', 'n/a', '#N/A', '<NA>', 'NULL', 'null', 'NaN', 'nan', '\N', '.'], trim(CAST(liftsql_weight AS VARCHAR)))
                        THEN NULL
                    ELSE liftsql_weight
                END IS NOT NULL
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is not a number'
                WHEN abs(weight_value) = CAST('inf' AS DOUBLE)
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is infinite'
                WHEN weight_value < 0
                    THEN 'weight: the column holds ''' || left(CAST(liftsql_weight AS VARCHAR), 80) || ''', which is negative'
            END END AS row_problem
        FROM liftsql_checked
        WHERE (SELECT coalesce((
            bool_or(bucket IS NULL)
            OR min(lowest_label) < 0
            OR positive IS NOT NULL AND sum(positives) = 0
            OR (SELECT has_holdout FROM liftsql_bounds)
        ), TRUE) FROM liftsql_coarse)
    ) AS inspected
    GROUP BY segment_1
),
-- The spans of the usable rows, unless the call must be refused.
liftsql_spans_0 AS MATERIALIZED (
    SELECT coarse.*
    FROM (
        SELECT
            sum(rows_skipped) AS rows_skipped,
            min(first_label) || coalesce(''' and ''' || nullif(max(last_label), min(first_label)), '') AS labels_seen,
            CASE
                WHEN min(row_problem) IS NOT NULL
                    THEN min(row_problem) || '. Mend the value, or leave its rows out with a slice.'
                        || if(min(row_problem) LIKE '%number', ' A column is named without single quotes.', '')
                WHEN positive IS NOT NULL AND sum(ones) = 0 AND min(first_label) < max(last_label)
                    THEN 'positive: no row has the label ''' || CAST(positive AS VARCHAR) || '''. Give one that '
                        || 'occurs: ' || 'actual: the column holds ''' || labels_seen || '''.'
                WHEN NOT (positive IS NOT NULL) AND labels_seen IS NOT NULL
                    THEN 'actual: the column holds ''' || labels_seen || '''. '
                        || if(TRY_CAST(min(first_label) AS DOUBLE) IS NULL, '', 'For counts, give a condition such as claims > 0. ')
                        || 'Say which label is the event, with positive.'
                WHEN sum(zeros) > 0 AND sum(minus_ones) > 0
                    THEN 'actual: the column holds ''' || '-1'' and ''0''. Say which label is the event, with positive.'
                WHEN (SELECT has_holdout FROM liftsql_bounds)
                AND sum(rows_used) > 0 AND sum(rows_held_out) IN (0, sum(rows_used))
                    THEN 'holdout: the condition holds for ' || if(sum(rows_held_out) = 0, 'no', 'every') || ' usable row. '
                        || 'It must leave rows to choose a threshold on, and rows to measure it on.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 2 = 0 AND sum(rows_skipped) > 0
                    THEN 'source: no usable row. Each of the ' || sum(rows_skipped) || ' rows has NULL, NaN or zero '
                        || 'exposure in a column that the call needs.'
                WHEN (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 2 = 0
                    THEN 'source: no usable row. The source, or its slice, is empty.'
                WHEN sum(rows_used + rows_skipped) > 0
                    AND sum(rows_used - rows_held_out) <> (SELECT coalesce(sum(row_count), 0) FROM liftsql_coarse WHERE bucket IS NOT NULL) / 2
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM liftsql_audit
    ) AS verdict
    LEFT JOIN (SELECT * FROM liftsql_coarse WHERE bucket IS NOT NULL) AS coarse ON TRUE
    WHERE CASE WHEN verdict.problem IS NULL THEN TRUE ELSE error(verdict.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_1 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                model_id, segment_1,
                sum(scale_1) AS all_scale_1,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_0
            GROUP BY model_id, segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_0
            WINDOW downward AS (PARTITION BY model_id, segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.model_id, totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.model_id IS NOT DISTINCT FROM totals.model_id
            AND running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain + ((swing_1 - gain_1) / 2) AS best_case,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.model_id, rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT model_id, segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY model_id, segment_1
            ) AS peaks ON rated.model_id IS NOT DISTINCT FROM peaks.model_id
            AND rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.model_id IS NOT DISTINCT FROM best.model_id
            AND rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    best_cutoff IS NULL
                    OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                    OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            model_id, segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each part of their width.
liftsql_fine_1 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_1
    )
    SELECT
        scored.model_id, scored.segment_1,
        span_bucket AS bucket,
        min(score) AS score_min,
        max(score) AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        model_id, segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_1 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.model_id IS NOT DISTINCT FROM opened.model_id
        AND scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
        AND isfinite(challenger_1_score)
    END
    AND NOT is_holdout
    GROUP BY scored.model_id, scored.segment_1, span_bucket, span_low, floor((score / 2 - span_low / 2) / (span_high / 2 - span_low / 2) * 64)
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_1 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_1
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_1
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_0 AS kept
        ANTI JOIN liftsql_opened_1 AS opened ON kept.model_id IS NOT DISTINCT FROM opened.model_id
        AND kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_1
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- The spans that the answer must see inside.
liftsql_opened_2 AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                model_id, segment_1,
                sum(scale_1) AS all_scale_1,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_1
            GROUP BY model_id, segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM liftsql_spans_1
            WINDOW downward AS (PARTITION BY model_id, segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.model_id, totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.model_id IS NOT DISTINCT FROM totals.model_id
            AND running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain + ((swing_1 - gain_1) / 2) AS best_case,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.model_id, rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT model_id, segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY model_id, segment_1
            ) AS peaks ON rated.model_id IS NOT DISTINCT FROM peaks.model_id
            AND rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        ),
        -- The candidates, each with the best of its segment and payoff.
        liftsql_optimum AS (
            SELECT rated.*, peak, best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN liftsql_best AS best ON rated.model_id IS NOT DISTINCT FROM best.model_id
            AND rated.segment_1 IS NOT DISTINCT FROM best.segment_1
        ),
        liftsql_examined AS (
            SELECT
                *,
                (
                    best_cutoff IS NULL
                    OR best_case > coalesce(peak, CAST('-inf' AS DOUBLE))
                    OR (score_min >= best_cutoff AND coalesce(best_case >= peak - slack, peak IS NULL))
                ) AS must_open
            FROM liftsql_optimum
        )
        SELECT DISTINCT
            model_id, segment_1, positives, negatives, bucket, score_min, score_max, row_count
        FROM liftsql_examined
        WHERE score_min < score_max AND bucket IS NOT NULL AND must_open
    ) AS liftsql_few
),
-- Their rows again, one span for each score.
liftsql_fine_2 AS MATERIALIZED (
    WITH liftsql_extent AS MATERIALIZED (
        SELECT
            count(*) AS span_count,
            sum(row_count) AS rows_opened,
            min(score_min) AS lowest_opened,
            max(score_max) AS highest_opened,
            least(
                count(*) / nullif(sum(score_max / 2 - score_min / 2), 0), 1e15 / max(greatest(-score_min, score_max)), 1e300
            ) AS density
        FROM liftsql_opened_2
    )
    SELECT
        scored.model_id, scored.segment_1,
        span_bucket AS bucket,
        score AS score_min,
        score AS score_max,
        sum(outcome * weight_value) AS positives,
        sum(weight_value - outcome * weight_value) AS negatives,
        min(actual_value) AS lowest_label,
        sum(((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS gain_1,
        sum(abs((outcome * tp_1_value + (1 - outcome) * fp_1_value) - (outcome * fn_1_value + (1 - outcome) * tn_1_value)) * weight_value) AS swing_1,
        sum((outcome * fn_1_value + (1 - outcome) * tn_1_value) * weight_value) AS base_1,
        sum((abs((outcome * tp_1_value + (1 - outcome) * fp_1_value)) + abs((outcome * fn_1_value + (1 - outcome) * tn_1_value))) * weight_value) AS scale_1,
        CAST(count(*) AS DOUBLE) AS row_count
    FROM (
        SELECT * FROM liftsql_modelled
        CROSS JOIN (
            SELECT density, (SELECT count(*) = count(bucket) FROM liftsql_coarse) AS is_clean
            FROM liftsql_extent
            WHERE lowest_opened IS NOT NULL
        ) AS reach
    ) AS scored
    INNER JOIN (
    SELECT
        model_id, segment_1,
            unnest(generate_series(CAST(floor(score_min * density) AS BIGINT), CAST(floor(score_max * density) AS BIGINT))) AS slot,
        bucket AS span_bucket,
        score_min AS span_low,
        score_max AS span_high
    FROM liftsql_opened_2 CROSS JOIN liftsql_extent
    ) AS opened
        ON scored.model_id IS NOT DISTINCT FROM opened.model_id
        AND scored.segment_1 IS NOT DISTINCT FROM opened.segment_1
        AND floor(score * density) = slot AND score BETWEEN span_low AND span_high
    WHERE CASE
        WHEN is_clean THEN TRUE
        ELSE abs(actual_value) - actual_value * actual_value = 0  -- it is -1, 0 or 1
        AND (abs(weight_value) - weight_value) + 0 * tn_1_value + 0 * fn_1_value + 0 * fp_1_value + 0 * tp_1_value = 0
        AND isfinite(predicted_1_score)
        AND isfinite(challenger_1_score)
    END
    AND NOT is_holdout
    GROUP BY scored.model_id, scored.segment_1, span_bucket, score
),
-- The spans with the opened ones replaced, provided that the sums agree.
liftsql_spans_2 AS MATERIALIZED (
    SELECT refined.*
    FROM (
        SELECT
            CASE
                WHEN sum(side * row_count) <> 0
                    OR abs(sum(side * positives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    OR abs(sum(side * negatives)) - 1e-8 * sum(abs(positives) + abs(negatives)) > 0
                    THEN 'source: its rows changed between two scans. If it is being written, or draws random numbers, copy it to a table first.'
            END AS problem
        FROM (
            SELECT 1 AS side, row_count, positives, negatives FROM liftsql_opened_2
            UNION ALL
            SELECT -1 AS side, row_count, positives, negatives FROM liftsql_fine_2
        ) AS both_scans
    ) AS added
    LEFT JOIN (
        SELECT kept.* FROM liftsql_spans_1 AS kept
        ANTI JOIN liftsql_opened_2 AS opened ON kept.model_id IS NOT DISTINCT FROM opened.model_id
        AND kept.segment_1 IS NOT DISTINCT FROM opened.segment_1 AND kept.score_min = opened.score_min
        UNION ALL BY NAME
        SELECT * FROM liftsql_fine_2
    ) AS refined ON TRUE
    WHERE CASE WHEN added.problem IS NULL THEN TRUE ELSE error(added.problem) END
),
-- What one more scan must look for.
liftsql_wanted AS MATERIALIZED (
    SELECT unnest(list(liftsql_few), max_depth := 2) FROM (
        WITH
        -- One row per segment.
        liftsql_totals AS MATERIALIZED (
            SELECT
                model_id, segment_1,
                sum(scale_1) AS all_scale_1,
                sum(positives) AS all_positives,
                sum(negatives) AS all_negatives
            FROM liftsql_spans_2
            GROUP BY model_id, segment_1
        ),
        -- One row per candidate, with all that it flags.
        liftsql_running AS (
            SELECT
                *,
                coalesce(sum(gain_1) OVER downward, 0) AS gain_through_1,
                sum(negatives) OVER downward AS fp,
                sum(row_count) OVER downward AS rows_through,
                sum(positives) OVER downward AS tp
            FROM (
                SELECT * FROM liftsql_spans_2
                UNION ALL BY NAME
                SELECT
                    totals.model_id, totals.segment_1,
                    -- An empty span at infinity, which flags nobody.
                    CAST('inf' AS DOUBLE) AS score_min,
                    CAST('inf' AS DOUBLE) AS score_max,
                    0e0 AS row_count,
                    0e0 AS positives,
                    0e0 AS negatives
                FROM liftsql_totals AS totals
            ) AS with_empty
            WINDOW downward AS (PARTITION BY model_id, segment_1 ORDER BY score_min DESC ROWS UNBOUNDED PRECEDING)
        ),
        liftsql_candidates AS (
            SELECT
                * EXCLUDE (totals.model_id, totals.segment_1),
                (gain_through_1) AS net_gain
            FROM liftsql_running AS running
            INNER JOIN liftsql_totals AS totals ON running.model_id IS NOT DISTINCT FROM totals.model_id
            AND running.segment_1 IS NOT DISTINCT FROM totals.segment_1
        ),
        -- One row per candidate, with what it achieves.
        liftsql_rated AS MATERIALIZED (
            SELECT
                *,
                net_gain AS objective,
                1e-12 * (all_scale_1) AS slack
            FROM liftsql_candidates
        ),
        -- One row per segment and payoff. Of equally good thresholds the highest wins, and an undefined one only if all are.
        liftsql_best AS (
            SELECT
                rated.model_id, rated.segment_1,
                any_value(peak) AS peak,
                any_value(slack) AS any_slack,
                max(if(coalesce(objective >= peak - slack, peak IS NULL), score_min, NULL)) AS best_cutoff
            FROM liftsql_rated AS rated
            INNER JOIN (
                SELECT model_id, segment_1, max(objective) AS peak FROM liftsql_rated GROUP BY model_id, segment_1
            ) AS peaks ON rated.model_id IS NOT DISTINCT FROM peaks.model_id
            AND rated.segment_1 IS NOT DISTINCT FROM peaks.segment_1
            GROUP BY ALL
        )
        SELECT
            segment_1,
            any_value(any_slack) AS any_slack,
            max(best_cutoff) FILTER (WHERE best.model_id = old_id) AS old_cutoff,
            max(best_cutoff) FILTER (WHERE best.model_id = new_id) AS new_cutoff
        FROM liftsql_best AS best
        CROSS JOIN (
            VALUES
            (1, 1, 2)
        ) AS pairs (pair_id, old_id, new_id)
        GROUP BY ALL
    ) AS liftsql_few
),
-- What that scan finds.
liftsql_found AS MATERIALIZED (
    SELECT
        segment_1,
        sum(weight_power_1 * old_worth) AS old_profit,
        sum(weight_power_1 * new_worth) AS new_profit,
        sum(weight_power_1 * edge) AS edge_1_1,
        sum(weight_power_2 * edge) AS edge_2_1,
        sum(weight_power_2 * edge * edge) AS edge_2_2,
        sum(weight_power_3 * edge) AS edge_3_1,
        sum(weight_power_3 * edge * edge) AS edge_3_2,
        sum(weight_power_3 * edge * edge * edge) AS edge_3_3,
        sum(weight_power_2 * (abs(edge_jump) + edge_jump) * (abs(edge_jump) + edge_jump)) / 4 / greatest(sum(CAST(edge_jump > 0 AS DOUBLE)), 1) AS edge_up,
        sum(weight_power_2 * (abs(edge_jump) - edge_jump) * (abs(edge_jump) - edge_jump)) / 4 / greatest(sum(CAST(edge_jump < 0 AS DOUBLE)), 1) AS edge_down,
        CAST(count(*) AS DOUBLE) AS row_count,
        (sum(outcome)) / nullif(CAST(count(*) AS DOUBLE), 0) AS event_share,
        sum(weight_power_1) AS all_weight,
        sum(weight_power_2) AS weight_2,
        sum(weight_power_3) AS weight_3
    FROM (
        SELECT
            *,
            new_worth_if_event - new_worth_if_none AS new_worth_jump,
            old_worth_if_event - old_worth_if_none AS old_worth_jump,
            new_worth_jump - old_worth_jump AS edge_jump,
            outcome * new_worth_if_event + (1 - outcome) * new_worth_if_none AS new_worth,
            outcome * old_worth_if_event + (1 - outcome) * old_worth_if_none AS old_worth,
            new_worth - old_worth AS edge
        FROM (
            SELECT
                flag_1 * tp_value + (1 - flag_1) * fn_value AS new_worth_if_event,
                flag_1 * fp_value + (1 - flag_1) * tn_value AS new_worth_if_none,
                flag_2 * tp_value + (1 - flag_2) * fn_value AS old_worth_if_event,
                flag_2 * fp_value + (1 - flag_2) * tn_value AS old_worth_if_none,
                *
            FROM (
                SELECT
                    *,
                    CAST(new >= new_cutoff AS DOUBLE) AS flag_1,
                    CAST(old >= old_cutoff AS DOUBLE) AS flag_2,
                    weight_value AS weight_power_1,
                    weight_value * weight_value AS weight_power_2,
                    weight_value * weight_value * weight_value AS weight_power_3,
                    tp_1_value AS tp_value,
                    fp_1_value AS fp_value,
                    fn_1_value AS fn_value,
                    tn_1_value AS tn_value
                FROM (
                    SELECT
                        paired.*,
                        wanted.* EXCLUDE (segment_1)
                    FROM (
                        SELECT
                            *,
                            CAST(actual_value > 0 AS DOUBLE) AS outcome,
                            predicted_1_score AS old,
                            challenger_1_score AS new
                        FROM liftsql_checked
                        WHERE is_usable AND (NOT (typeof(liftsql_holdout) <> '"NULL"') OR is_holdout)
                    ) AS paired
                    INNER JOIN liftsql_wanted AS wanted ON paired.segment_1 IS NOT DISTINCT FROM wanted.segment_1
                ) AS measured
            ) AS items
        ) AS staked
    ) AS valued
    GROUP BY segment_1
),
-- One row per row or, where scores repeat, per score and class.
liftsql_items AS NOT MATERIALIZED (
    SELECT
        segment_1, old, new, outcome,
        liftsql_weight,
        weight_value AS size
    FROM (
        SELECT
            *,
            CAST(actual_value > 0 AS DOUBLE) AS outcome,
            predicted_1_score AS old,
            challenger_1_score AS new
        FROM liftsql_checked
        WHERE is_usable AND (NOT (typeof(liftsql_holdout) <> '"NULL"') OR is_holdout)
    ) AS paired
),
liftsql_sides AS (
    SELECT
        segment_1,
        sum(size * outcome) AS all_positives,
        sum(size * (1 - outcome)) AS all_negatives
    FROM liftsql_items
    GROUP BY segment_1
),
-- A row's placement is the share of the other class that it is ranked rightly against; ties count half.
liftsql_placed AS (
    SELECT
        ranked.segment_1, ranked.outcome,
        size AS size,
        size * size AS size_2, 1e0 AS item_rows,
        own_old_start,
        all_old_through AS all_old_end,
        own_old_through AS own_old_end,
        all_old_start - own_old_start AS other_old_start,
        all_old_end - own_old_end AS other_old_end,
        (other_old_start + other_old_end) / 2 AS other_old,
        CASE
            WHEN outcome = 1 THEN 1 - other_old / nullif(all_negatives, 0)
            ELSE other_old / nullif(all_positives, 0)
        END AS old_placement,
        own_new_start,
        all_new_through AS all_new_end,
        own_new_through AS own_new_end,
        all_new_start - own_new_start AS other_new_start,
        all_new_end - own_new_end AS other_new_end,
        (other_new_start + other_new_end) / 2 AS other_new,
        CASE
            WHEN outcome = 1 THEN 1 - other_new / nullif(all_negatives, 0)
            ELSE other_new / nullif(all_positives, 0)
        END AS new_placement,
        all_positives,
        all_negatives
    FROM (
        SELECT
            *,
            sum(size) OVER (PARTITION BY segment_1, outcome ORDER BY old DESC) AS own_old_through,
            own_old_through - sum(size) OVER (PARTITION BY segment_1, outcome ORDER BY old DESC RANGE CURRENT ROW) AS own_old_start,
            sum(size) OVER (PARTITION BY segment_1, outcome ORDER BY new DESC) AS own_new_through,
            own_new_through - sum(size) OVER (PARTITION BY segment_1, outcome ORDER BY new DESC RANGE CURRENT ROW) AS own_new_start,
        FROM (
            SELECT
                *,
                sum(size) OVER (PARTITION BY segment_1 ORDER BY old DESC) AS all_old_through,
                all_old_through - sum(size) OVER (PARTITION BY segment_1 ORDER BY old DESC RANGE CURRENT ROW) AS all_old_start,
                sum(size) OVER (PARTITION BY segment_1 ORDER BY new DESC) AS all_new_through,
                all_new_through - sum(size) OVER (PARTITION BY segment_1 ORDER BY new DESC RANGE CURRENT ROW) AS all_new_start,
            FROM liftsql_items
            WHERE typeof(liftsql_weight) <> '"NULL"'
        ) AS among_all
        WHERE (outcome = 1 OR intervals)
    ) AS ranked
    INNER JOIN liftsql_sides AS sides ON ranked.segment_1 IS NOT DISTINCT FROM sides.segment_1
UNION ALL
    SELECT
        ranked.segment_1, ranked.outcome,
        1e0 AS size,
        1e0 AS size_2, 1e0 AS item_rows,
        own_old_start,
        floor(all_old_through * (all_positives + all_negatives) + 0.5e0) AS all_old_end,
        floor(own_old_through * (CASE WHEN outcome = 1 THEN all_positives ELSE all_negatives END) + 0.5e0) AS own_old_end,
        all_old_start - own_old_start AS other_old_start,
        all_old_end - own_old_end AS other_old_end,
        (other_old_start + other_old_end) / 2 AS other_old,
        CASE
            WHEN outcome = 1 THEN 1 - other_old / nullif(all_negatives, 0)
            ELSE other_old / nullif(all_positives, 0)
        END AS old_placement,
        own_new_start,
        floor(all_new_through * (all_positives + all_negatives) + 0.5e0) AS all_new_end,
        floor(own_new_through * (CASE WHEN outcome = 1 THEN all_positives ELSE all_negatives END) + 0.5e0) AS own_new_end,
        all_new_start - own_new_start AS other_new_start,
        all_new_end - own_new_end AS other_new_end,
        (other_new_start + other_new_end) / 2 AS other_new,
        CASE
            WHEN outcome = 1 THEN 1 - other_new / nullif(all_negatives, 0)
            ELSE other_new / nullif(all_positives, 0)
        END AS new_placement,
        all_positives,
        all_negatives
    FROM (
        SELECT
            *,
            cume_dist() OVER (PARTITION BY segment_1, outcome ORDER BY old DESC) AS own_old_through,
            CAST(rank() OVER (PARTITION BY segment_1, outcome ORDER BY old DESC) - 1 AS DOUBLE) AS own_old_start,
            cume_dist() OVER (PARTITION BY segment_1, outcome ORDER BY new DESC) AS own_new_through,
            CAST(rank() OVER (PARTITION BY segment_1, outcome ORDER BY new DESC) - 1 AS DOUBLE) AS own_new_start,
        FROM (
            SELECT
                *,
                cume_dist() OVER (PARTITION BY segment_1 ORDER BY old DESC) AS all_old_through,
                CAST(rank() OVER (PARTITION BY segment_1 ORDER BY old DESC) - 1 AS DOUBLE) AS all_old_start,
                cume_dist() OVER (PARTITION BY segment_1 ORDER BY new DESC) AS all_new_through,
                CAST(rank() OVER (PARTITION BY segment_1 ORDER BY new DESC) - 1 AS DOUBLE) AS all_new_start,
            FROM liftsql_items
            WHERE NOT (typeof(liftsql_weight) <> '"NULL"')
        ) AS among_all
        WHERE (outcome = 1 OR intervals)
    ) AS ranked
    INNER JOIN liftsql_sides AS sides ON ranked.segment_1 IS NOT DISTINCT FROM sides.segment_1
),
liftsql_areas AS (
    SELECT
        segment_1,
        (sum(size * old_placement) FILTER (WHERE outcome = 1)) / nullif(sum(size) FILTER (WHERE outcome = 1), 0) AS old_auc,
        (sum(size * new_placement) FILTER (WHERE outcome = 1)) / nullif(sum(size) FILTER (WHERE outcome = 1), 0) AS new_auc,
        abs(sum(size_2 * pow((new_placement - old_placement), 2)) FILTER (WHERE outcome = 1) - 2 * (new_auc - old_auc) * sum(size_2 * (new_placement - old_placement)) FILTER (WHERE outcome = 1) + (new_auc - old_auc) * (new_auc - old_auc) * sum(size_2) FILTER (WHERE outcome = 1))
        * CASE WHEN sum(item_rows) FILTER (WHERE outcome = 1) > 1 THEN sum(item_rows) FILTER (WHERE outcome = 1) / (sum(item_rows) FILTER (WHERE outcome = 1) - 1) END
        / nullif(pow(sum(size) FILTER (WHERE outcome = 1), 2), 0) +
        abs(sum(size_2 * pow((new_placement - old_placement), 2)) FILTER (WHERE outcome = 0) - 2 * (new_auc - old_auc) * sum(size_2 * (new_placement - old_placement)) FILTER (WHERE outcome = 0) + (new_auc - old_auc) * (new_auc - old_auc) * sum(size_2) FILTER (WHERE outcome = 0))
        * CASE WHEN sum(item_rows) FILTER (WHERE outcome = 0) > 1 THEN sum(item_rows) FILTER (WHERE outcome = 0) / (sum(item_rows) FILTER (WHERE outcome = 0) - 1) END
        / nullif(pow(sum(size) FILTER (WHERE outcome = 0), 2), 0) AS gap_variance,
    FROM liftsql_placed
    GROUP BY segment_1
),
liftsql_answer AS (
    SELECT
        wanted.segment_1,
        old_cutoff AS threshold,
        old_profit AS total_profit,
        old_profit / nullif(all_weight, 0) AS average_profit,
        CASE WHEN old_auc < 0 THEN 0 WHEN old_auc > 1 THEN 1 ELSE old_auc END AS auc,
        new_cutoff AS challenger_threshold,
        new_profit AS challenger_total_profit,
        new_profit / nullif(all_weight, 0) AS challenger_average_profit,
        CASE WHEN new_auc < 0 THEN 0 WHEN new_auc > 1 THEN 1 ELSE new_auc END AS challenger_auc,
        difference_low,
        difference_high,
        CASE
            WHEN gap_variance >= 0 AND abs(new_auc - old_auc) < 1e-12 THEN 0
            ELSE (pow(new_auc - old_auc, 2)) / nullif(gap_variance, 0)
        END AS z_squared,
        -- DuckDB has no normal distribution. Craig's formula gives both tails as a smooth mean over an angle.
        list_avg(list_transform(range(4096), lambda i: exp(-z_squared / 2 / pow(sin((i + 0.5) * pi() / 8192), 2))))
            AS auc_p_value,
        CASE WHEN NOT isfinite(any_slack + old_profit + new_profit) THEN 'payoff: the total profit is too large for a double. Scale the payoff down.' END AS problem,
        edge_1_1 AS profit_difference
    FROM liftsql_wanted AS wanted
    LEFT JOIN (
        SELECT
            *,
            edge_1_1 + least(-edge_reach, edge_lean - sqrt(edge_reach * edge_reach + edge_lean * edge_lean)) AS difference_low,
            edge_1_1 + greatest(edge_reach, edge_lean + sqrt(edge_reach * edge_reach + edge_lean * edge_lean)) AS difference_high,
        FROM (
            SELECT
                *,
                CASE
                    WHEN edge_scatter > 1e-10 * edge_2_2 THEN pow(1.959963984540054e0, 2) / 2 * edge_skew / edge_scatter
                    ELSE 0
                END AS edge_lean,
                1.959963984540054e0 * sqrt(edge_scatter * CASE WHEN row_count > 1 THEN row_count / (row_count - 1) END) AS edge_reach,
            FROM (
                SELECT
                    *,
                    abs(edge_2_2 - 2 * edge_mean * edge_2_1 + edge_mean * edge_mean * weight_2) + (edge_up + edge_down) / 2 AS edge_scatter,
                    edge_3_3 - edge_mean * (3 * edge_3_2 - edge_mean * (3 * edge_3_1 - edge_mean * weight_3))
                    + (0.5 - event_share) * (pow(edge_up, 1.5) - pow(edge_down, 1.5)) AS edge_skew,
                FROM (
                    SELECT *, edge_1_1 / nullif(all_weight, 0) AS edge_mean, FROM liftsql_found
                ) AS centred
            ) AS shaped
        ) AS reached
    ) AS found ON wanted.segment_1 IS NOT DISTINCT FROM found.segment_1
    LEFT JOIN liftsql_areas AS areas ON wanted.segment_1 IS NOT DISTINCT FROM areas.segment_1
)
SELECT
    answer."threshold" AS "threshold",
    answer."total_profit" AS "total_profit",
    answer."average_profit" AS "average_profit",
    answer."auc" AS "auc",
    answer."challenger_threshold" AS "challenger_threshold",
    answer."challenger_total_profit" AS "challenger_total_profit",
    answer."challenger_average_profit" AS "challenger_average_profit",
    answer."challenger_auc" AS "challenger_auc",
    answer."profit_difference" AS "profit_difference",
    COLUMNS(lambda name: name = 'rows_skipped' OR (intervals AND name IN ('difference_low', 'difference_high', 'auc_p_value'))),
    answer.segment_1 AS segment,
FROM (
    SELECT
        coalesce(answer.segment_1, skipped.segment_1) AS segment_1,
        answer.* EXCLUDE (segment_1),
        CAST(coalesce(skipped.rows_skipped, 0) AS BIGINT) AS rows_skipped
    FROM liftsql_answer AS answer
    FULL JOIN (
        SELECT * FROM liftsql_audit
    ) AS skipped ON answer.segment_1 IS NOT DISTINCT FROM skipped.segment_1
) AS answer
WHERE CASE WHEN answer.problem IS NULL THEN TRUE ELSE error(answer.problem) END
ORDER BY answer.segment_1 ASC NULLS LAST;
