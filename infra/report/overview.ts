import { totalsOf } from '../../functions/snapshot-validation/api.ts';
import { formatCount, formatSize, plural, sum } from '../operate/format.ts';
import { type Bar, barChart, legend, type Tone } from './charts.ts';
import type { Usage } from './classes.ts';
import { lacking } from './fleet.ts';
import { type Content, type Html, html } from './html.ts';
import type { ClusterReport, Part } from './read-cluster.ts';
import { stateLegend, stateStack } from './states.ts';
import type { Family } from './stuck.ts';

const MAX_BARS = 6;

export function overview(clusters: ClusterReport[]): Html {
  return html`<div class="tiles">${tiles(clusters, total([...usageByClass(clusters).values()]))}</div>`;
}

export function classCharts(clusters: ClusterReport[]): Html {
  return html`<div class="charts">${charts(usageByClass(clusters))}</div>`;
}

function tiles(clusters: ClusterReport[], usage: Usage): Html[] {
  const volumes = clusters.flatMap((cluster) => cluster.volumes);
  const totals = totalsOf(volumes);
  const boundBytes = sum(volumes, ({ bytes }) => bytes);
  const stuck = clusters.flatMap((cluster) => cluster.stuck);
  const unreachable = clusters.filter(({ reached }) => !reached).length;
  const whole = clusters.filter(({ gaps }) => gaps.length === 0).length;
  const partial = clusters.length - whole - unreachable;

  const tile = (target: string, title: string, figure: Content, detail: Content): Html =>
    html`<div class="card tile"><h3><a href="#${target}">${title}</a></h3><p class="figure">${figure}</p>${detail}</div>`;
  /** A figure says how many clusters it leaves out, and is no figure at all if that is all of them. */
  const tileOf = (part: Part, target: string, title: string, figure: Content, detail: Content): Html => {
    const missing = lacking(clusters, part).length;
    const caveat = missing > 0 && html`<p class="unknown">${plural(missing, 'cluster')} not read in full</p>`;
    const isBlind = missing === clusters.length && !(part === 'stuck' && stuck.length > 0);
    return isBlind ? tile(target, title, 'Unknown', caveat) : tile(target, title, figure, [detail, caveat]);
  };
  const counted = (entries: [Tone, number, string][]): Html =>
    legend(
      entries.flatMap(([tone, count, label]) =>
        count > 0 ? [[tone, `${formatCount(count)} ${label}`]] : [],
      ),
    );
  const families = [...new Set(stuck.map(({ family }) => family))].sort();
  const countOf = (family: Family): string =>
    plural(
      stuck.filter((row) => row.family === family).length,
      family === 'DataVolume' ? family : family.toLowerCase(),
    );
  const unchecked = clusters.filter((cluster) => cluster.unchecked.length > 0).length;

  return [
    tileOf(
      'volumes',
      'volumes',
      'Volumes proven to restore',
      html`${formatCount(totals.Proven.volumes)} <small>of ${formatCount(volumes.length)}, holding ${formatSize(totals.Proven.bytes)} of ${formatSize(boundBytes)}</small>`,
      [stateStack(totals), stateLegend(totals)],
    ),
    tileOf('stuck', 'stuck', 'Stuck objects', formatCount(stuck.length), [
      legend(families.map((family) => ['bad', countOf(family)])),
      unchecked > 0 &&
        html`<p class="unknown">Functions left unchecked in ${plural(unchecked, 'cluster')}</p>`,
    ]),
    tileOf(
      'claims',
      'classes',
      'Requested storage',
      formatSize(usage.bytes),
      legend([
        ['accent', plural(usage.claims, 'claim')],
        ['warn', `${formatCount(usage.unbound)} unbound`],
      ]),
    ),
    tile(
      'clusters',
      'Clusters read',
      html`${formatCount(whole)} <small>of ${formatCount(clusters.length)}</small>`,
      counted([
        ['good', whole, 'in full'],
        ['warn', partial, 'in part'],
        ['bad', unreachable, 'unreachable'],
      ]),
    ),
  ];
}

function total(usages: Usage[]): Usage {
  return {
    claims: sum(usages, ({ claims }) => claims),
    unbound: sum(usages, ({ unbound }) => unbound),
    bytes: sum(usages, ({ bytes }) => bytes),
  };
}

/** Classes of one name count together, whichever cluster they are in. */
function usageByClass(clusters: ClusterReport[]): Map<string, Usage> {
  const usages = new Map<string, Usage>();
  for (const { name, usage } of clusters.flatMap(({ classes }) => classes)) {
    const earlier = usages.get(name);
    if (usage?.claims) usages.set(name, earlier ? total([earlier, usage]) : usage);
  }
  return usages;
}

/** Those beyond `MAX_BARS` share the last bar. */
function largest(usages: Map<string, Usage>, measure: keyof Usage): [string, Usage][] {
  const sorted = [...usages].sort(([, a], [, b]) => b[measure] - a[measure]);
  if (sorted.length <= MAX_BARS) return sorted;
  const rest = sorted.splice(MAX_BARS - 1).map(([, usage]) => usage);
  return [...sorted, [`${formatCount(rest.length)} others`, total(rest)]];
}

function charts(usages: Map<string, Usage>): Content {
  const sizes = largest(usages, 'bytes').map(
    ([label, { bytes }]): Bar => ({
      label,
      segments: [{ tone: 'accent', amount: bytes }],
      figure: formatSize(bytes),
    }),
  );
  const counts = largest(usages, 'claims').map(
    ([label, { claims, unbound }]): Bar => ({
      label,
      segments: [
        { tone: 'accent', amount: claims - unbound },
        { tone: 'warn', amount: unbound },
      ],
      figure: formatCount(claims),
    }),
  );
  const key = legend([
    ['accent', 'Bound'],
    ['warn', 'Unbound'],
  ]);
  return [barChart('Requested size by class', sizes), barChart('Claims by class', counts, key)];
}
