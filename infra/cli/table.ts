import { inPieces } from '../operate/pieces.ts';
import { colorsFor, hanging, printable, printableJson, widthOf } from './terminal.ts';

export type Tone = 'green' | 'yellow' | 'red';
export type Cell = string | number | undefined | { text: string; tone: Tone };

const GUTTER = 2;

/** Columns as kubectl prints them, for standard output. No rows, no table. */
export function table(head: string[], rows: Cell[][]): string {
  return [...tableLines(head, rows)].join('');
}

export function* tableLines(head: string[], rows: Cell[][]): Generator<string> {
  if (rows.length === 0) return;
  const colors = colorsFor(process.stdout);
  const textOf = (cell: Cell = '-'): string => printable(typeof cell === 'object' ? cell.text : String(cell));
  const widths = head
    .slice(0, -1)
    .map((title, column) =>
      rows.reduce((widest, row) => Math.max(widest, widthOf(textOf(row[column]))), title.length),
    );
  const line = (cells: Cell[], style: (text: string) => string): string => {
    const padded = cells.map((cell, column) => {
      const text = textOf(cell);
      const painted = typeof cell === 'object' ? colors[cell.tone](text) : style(text);
      return column === cells.length - 1
        ? painted
        : painted + ' '.repeat((widths[column] ?? 0) - widthOf(text) + GUTTER);
    });
    // The last column holds the messages, and is the one to wrap.
    return `${hanging(padded.slice(0, -1).join(''), padded.at(-1) ?? '').trimEnd()}\n`;
  };
  yield line(head, colors.bold);
  for (const piece of inPieces(rows)) yield piece.map((row) => line(row, String)).join('');
}

/** Prints the value as JSON, or else the tables with a blank line between them. */
export function printResult(format: string, value: unknown, sections: () => string[]): void {
  process.stdout.write(
    format === 'json' ? `${printableJson(value, 2)}\n` : sections().filter(Boolean).join('\n'),
  );
}
