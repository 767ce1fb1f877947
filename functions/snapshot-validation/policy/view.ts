import type { Views } from '../../../shared/contract/triggers.ts';
import { related, subjects } from '../../../shared/contract/watches.ts';
import { keyOf } from '../../../shared/objects/object.ts';
import { Snapshot } from '../../../shared/objects/storage.ts';
import { Policy, policies } from '../policy-schema.ts';
import { selectsClaim } from '../proof/policy-cover.ts';
import { resultsOf, stateOf } from '../proof/state.ts';
import { CoverFinder, type ProofViews, withRecord } from '../proof/watches.ts';
import { Run } from '../run-schema.ts';
import { SnapshotClass } from '../snapshots/classes.ts';
import { candidateOf } from '../snapshots/sets.ts';
import type { CoveredVolume, PolicyView } from './census.ts';
import { takerOf } from './expiry.ts';
import { policyRunOf } from './runs.ts';
import type { PolicyState } from './status.ts';

export const policyWatches = {
  restorePolicies: subjects(Policy, {
    keep: ({
      metadata: { name, uid, generation, deletionTimestamp },
      spec,
      status,
    }): PolicyState | undefined =>
      deletionTimestamp ? undefined : { metadata: { name, uid, generation }, spec, status },
    alarms: ['Behind'],
    shownWhenSettled: true,
  }),
  policyRuns: related(Run, {
    keep: policyRunOf,
    index: ({ policyUid, claimUids }) => [policyUid, ...claimUids],
  }),
  claimSnapshots: related(Snapshot, {
    keep(snapshot) {
      const { claim, ready, isTemporary } = candidateOf(snapshot);
      return claim && !isTemporary ? { claim, ready, taker: takerOf(snapshot) } : undefined;
    },
    index: ({ claim }, { namespace }) => [keyOf({ namespace, name: claim })],
  }),
  deletingClasses: related(SnapshotClass, {
    keep: ({ deletionPolicy, driver }) => (deletionPolicy === 'Delete' ? driver : undefined),
  }),
};

export type PolicyViews = Views<typeof policyWatches> & ProofViews;

/** All that the forwarder knows of one policy's volumes and runs. */
export function viewOf(
  views: PolicyViews,
  { name, uid }: PolicyState['metadata'],
  isOptedIn: (namespace: string) => boolean,
  now: Date,
): PolicyView {
  const own = views.policyCovers.get({ name });
  const selected = views.claims
    .find()
    .filter(({ kept }) => own && selectsClaim(own, kept, views.namespaces.get({ name: kept.namespace })));
  const finder = new CoverFinder(views);
  const volumes = selected.flatMap(({ kept: claim }): CoveredVolume[] => {
    const cover = finder.of(claim);
    if (cover?.kind !== policies.kind || cover.name !== name) return [];
    const ref = { namespace: claim.namespace, name: claim.claim };
    const facts = { ...withRecord(views, claim), cover };
    const snapshots = views.claimSnapshots.find(keyOf(ref));
    return [
      {
        ref,
        claimUid: claim.claimUid,
        state: stateOf(facts, now),
        provenAt: Date.parse(resultsOf(facts)?.newestProven?.takenAt ?? '') || 0,
        driver: views.claimedVolumes.get({ name: claim.volume })?.driver,
        isOptedIn: isOptedIn(claim.namespace),
        // A run finds out what Velero has, and says so if it has nothing.
        hasReadySnapshot: cover.usesVelero || snapshots.some(({ kept }) => kept.ready),
        unreadySnapshots: snapshots.filter(({ kept }) => !kept.ready && kept.taker === uid).length,
        runs: views.policyRuns.find(claim.claimUid).map(({ kept }) => kept),
      },
    ];
  });
  return {
    volumes,
    selectsAny: selected.length > 0,
    runs: views.policyRuns
      .find(uid)
      .flatMap(({ kept, ref: { namespace = '', name } }) =>
        isOptedIn(namespace) ? { ...kept, ref: { namespace, name } } : [],
      ),
    deletingClasses: views.deletingClasses.find().map(({ ref, kept }) => ({ name: ref.name, driver: kept })),
  };
}
