"""Where one road beats another. These change how fast a call is, and never its answer."""

import math

# Up to this many rows, planning costs more than running, so a call takes the road with the fewest statements.
SMALL_ROWS = 25_000

# DuckDB's optimizers that pay even on so few rows.
SMALL_OPTIMIZERS = {"cte_inlining", "unused_columns"}

# The bits of a bucket for 10 bins of 10 million rows. More bits mean more spans, and fewer rows to open.
COARSE_BITS = 10

# From this many rows, it pays to look whether cells of equal width suit the scores.
EVEN_GRID_ROWS = 3_000_000

# They do if the first rows spread over as many as 2 to this power, of 4,096.
EVEN_GRID_BITS = 8

# Finding each cell's lowest and highest score is a quarter of the coarse scan. A lift table opens its first and last
# cell instead, unless they hold over this share of the rows.
MOST_AT_ENDS = 0.02

# From this many rows, it pays to look whether the files hold only a few distinct scores.
FEW_SCORES_ROWS = 2_000_000

# They do if their dictionaries take at most this many bytes: in each row group, and in all.
FEW_SCORES_BYTES = (16_000, 4_000_000)

# Opened spans that hold more rows than this are split into parts before they are split by score.
OPEN_BY_SCORE_ROWS = 100_000

# Up to this many rows across bin edges are sorted at once.
SORTED_PIECES_ROWS = 750_000

# Up to this many rows around the opened spans are copied, so that later rounds need not scan the source.
NEAR_ROWS = 2_000_000

# Past this many rows, a scan for each model, of its own column, is quicker than one scan for all.
SHARED_SCAN_ROWS = 200_000

# Past this many spans times payoffs, merging those that cannot hold the optimum saves more than it costs.
MERGE_SPANS = 20_000

# Past this many spans, the steps on them take longer to run than to plan.
MANY_SPANS = 100_000

# Scores spread over hundreds of orders of magnitude resist splitting. After this many rounds, go by score.
MAX_ROUNDS = 8

# With fewer rows than this in a bin, most spans would be opened, and one sort is quicker.
SORT_ROAD_ROWS_PER_BIN = 2_000

# The most rows that one step may bring back from Spark. Past it the call is refused.
SPARK_MAX_ROWS = 2_000_000


def bucket_bits(rows_per_segment: float, edges: int) -> int:
    """Spans grow with 2^bits, and the rows to open with rows * edges / 2^bits. Keep the two in balance."""
    return max(1, COARSE_BITS + min(3, round(math.log2(max(rows_per_segment, 1) * edges / 1e8) / 2)))


def bits_for_spread(bits: int, odds_bits: float) -> int:
    """Each doubling of the odds has its own cells. Ordinary scores fill about 2^3 doublings, saturated ones more."""
    return max(1, bits - max(0, round(odds_bits - 3)))


def even_cells(bits: int, edges: int) -> int:
    """About as many as `bits` would give, but few enough for DuckDB's `perfect_ht_threshold` if few get opened."""
    return (4 << (min(bits, 10) if edges <= 50 else bits)) - 4


def parts_for(span_count: int, rows_opened: float, all_rows: float, round_number: int) -> int | None:
    """Into how many parts to split each opened span, or None to split it by score."""
    rows_per_span = rows_opened / span_count
    # One more round is cheaper on a smaller source, so there it pays sooner.
    is_few = rows_opened <= min(OPEN_BY_SCORE_ROWS, max(all_rows / 100, 30_000))
    if is_few or rows_per_span <= 16 or round_number >= MAX_ROUNDS:
        return None
    return max(8, min(round(math.sqrt(rows_per_span)), 200_000 // span_count))
