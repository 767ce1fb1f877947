const ROWS_AT_ONCE = 100;

/** For output that is written as it is made: few enough rows to hold, and enough to be worth a write. */
export function* inPieces<Row>(rows: Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE)
    yield rows.slice(start, start + ROWS_AT_ONCE);
}
