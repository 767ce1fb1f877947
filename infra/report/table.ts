import { inPieces } from '../operate/pieces.ts';
import { type Content, type Html, html } from './html.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): Content;
  /** Sorts by this rather than by the text. Rows without one come last. */
  rank?(row: Row): number | undefined;
  /** A `name` stays in view while the table scrolls sideways. A `group` shows once for neighbours that share it. */
  style?: 'number' | 'prose' | 'name' | 'group';
}

/** Narrows a table to the rows with exactly one value. */
export interface Menu<Row> {
  title: string;
  valueFor(row: Row): string;
  /** A further choice, which stands for several values. */
  several?: { label: string; values: string[] };
}

interface Table<Row> {
  label: string;
  columns: Column<Row>[];
  menus: Menu<Row>[];
  rows: Row[];
  /** A number that the rows of one group share. */
  groupOf?(row: Row): number;
  /** Shown in place of a table without rows. */
  empty: string;
}

const PAGE_SIZES = [25, 100, 500];

/** Every row is in the markup, for readers without scripts. assets/page.js sorts, filters and pages them. */
export function* table<Row>({ label, columns, menus, rows, groupOf, empty }: Table<Row>): Generator<Html> {
  if (rows.length === 0) return yield html`<p class="card empty">${empty}</p>`;
  const heads = columns.map(
    ({ title, style }) => html`<th scope="col" class="${style}"><button type="button">${title}</button></th>`,
  );
  const attributes = menus.map(({ title, valueFor }) => ({
    name: html`data-${title.toLowerCase()}`,
    valueFor,
  }));
  const line = (row: Row): Html => {
    const values = attributes.map(({ name, valueFor }) => html` ${name}="${valueFor(row)}"`);
    const group = groupOf && html` data-group="${groupOf(row)}"`;
    return html`<tr${values}${group}>${columns.map((column) => cell(column, row))}</tr>`;
  };
  yield html`<div class="card listing">
<div class="filters">
<input type="search" name="filter" placeholder="Filter" aria-label="Filter ${label}" autocomplete="off">
${menus.map((each) => menu(each, rows))}
</div>
<p class="view"></p>
<div class="scroller" role="region" aria-label="Table of ${label}" tabindex="0">
<table><thead><tr>${heads}</tr></thead><tbody>`;
  for (const piece of inPieces(rows)) yield html`${piece.map(line)}`;
  yield html`</tbody></table>
</div>
<div class="pager">
<output></output>
<select name="rows" aria-label="Rows per page" autocomplete="off">${PAGE_SIZES.map((size) => html`<option value="${size}">${size} rows</option>`)}</select>
<button type="button" value="-1">Previous</button><button type="button" value="1">Next</button>
</div>
</div>`;
}

function cell<Row>({ cell, rank, style }: Column<Row>, row: Row): Html {
  return html`<td${style && html` class="${style}"`}${rank && html` data-rank="${rank(row)}"`}>${cell(row)} </td>`;
}

function menu<Row>({ title, valueFor, several }: Menu<Row>, rows: Row[]): Html {
  const options = [...new Set(rows.map(valueFor))]
    .sort()
    .map((value) => html`<option value="${value}">${value}</option>`);
  const union =
    several &&
    html`<option value="${several.label}" data-values="${several.values.join()}">${several.label}</option>`;
  return html`<select name="${title.toLowerCase()}" aria-label="${title}" autocomplete="off"><option value="">${title}: all</option>${union}${options}</select>`;
}
