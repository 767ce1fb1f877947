import { Problem } from '../../../shared/base/errors.ts';
import { firstFew } from '../../../shared/base/shorten.ts';
import type { StatefulSet } from '../schema.ts';

const MAX_CLAIMS = 512;

/** What decides the names of a StatefulSet's claims. */
export interface Layout {
  name: string;
  templates: string[];
  start: number;
  replicas: number;
}

/** One claim of one replica. */
interface Slot {
  template: string;
  claim: string;
  ordinal: number;
}

export function layoutOf(name: string, spec: StatefulSet['spec']): Layout {
  const templates = spec.volumeClaimTemplates.map(({ metadata }) => metadata.name);
  return { name, templates, start: spec.ordinals?.start ?? 0, replicas: spec.replicas };
}

export function claimName(template: string, statefulSet: string, ordinal: number): string {
  return `${template}-${statefulSet}-${ordinal}`;
}

export function slotsOf({ name, templates, start, replicas }: Layout): Slot[] {
  const count = templates.length * replicas;
  if (count < 1 || count > MAX_CLAIMS) {
    throw new Problem(
      'Invalid',
      `spec.statefulSet.name: ${name} has ${count} claims (replicas times claim templates); a run restores 1 to ${MAX_CLAIMS}`,
      'scale it, or name one template in spec.statefulSet.claim',
    );
  }
  return templates.flatMap((template) =>
    Array.from({ length: replicas }, (_, index) => {
      const ordinal = start + index;
      return { template, ordinal, claim: claimName(template, name, ordinal) };
    }),
  );
}

/** The production claims that a complete set has a snapshot of. Claims left by a scale-in are not among them. */
export function claimsToRestore(
  layout: Layout | undefined,
  wanted: { name: string; claim?: string },
): string[] {
  if (!layout) throw missingSource(wanted.name);
  if (wanted.claim && !layout.templates.includes(wanted.claim)) {
    throw new Problem(
      'Invalid',
      `spec.statefulSet.claim: ${layout.name} has no claim template ${wanted.claim}`,
      `choose from: ${firstFew(layout.templates, ', ')}`,
    );
  }
  return slotsOf(layout)
    .filter(({ template }) => !wanted.claim || template === wanted.claim)
    .map(({ claim }) => claim);
}

export function missingSource(name: string): Problem {
  return new Problem(
    'NotFound',
    `spec.statefulSet.name: there is no StatefulSet ${name} in this namespace`,
    'create it, or correct the name',
  );
}
