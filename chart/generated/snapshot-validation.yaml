takesImage: true
borrowedCrds:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: validationstrategies.snapshotmanager.ciscosso.io
    labels:
      app.kubernetes.io/managed-by: stowage
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
  spec:
    group: snapshotmanager.ciscosso.io
    scope: Namespaced
    names:
      kind: ValidationStrategy
      plural: validationstrategies
      singular: validationstrategy
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
      - name: StatefulSet
        type: string
        jsonPath: .spec.statefulSet.name
      - name: Ready
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].status
      - name: Last-Verdict
        type: string
        jsonPath: .status.lastRun.verdict
      - name: Last-Pass
        type: date
        jsonPath: .status.lastPass.time
      - name: Stale
        type: string
        jsonPath: .status.conditions[?(@.type=="Stale")].status
      - name: Running
        type: string
        jsonPath: .status.activeRun.name
      - name: Next
        type: string
        jsonPath: .status.nextScheduledTime
        priority: 1
      - name: Problem
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].message
        priority: 1
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                statefulSet:
                  type: object
                  properties:
                    name:
                      type: string
                      description: A StatefulSet in the strategy's namespace.
                    claim:
                      type: string
                      description: "Restores only this claim template; the others start empty. Default: all."
                    snapshotClaimStorageClass:
                      type: string
                      description: "The class of the copy's claims. Default: the source's."
                  description: What to restore.
                additionalResources:
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        type: string
                        description: Empty for these kinds.
                      version:
                        type: string
                        description: v1 for these kinds.
                      kind:
                        type: string
                        description: Its kind.
                      name:
                        type: string
                        description: Its name.
                  description: Services and ConfigMaps to copy too.
                kustomization:
                  type: object
                  properties:
                    namePrefix:
                      type: string
                      description: Goes before the name of each copied object. Required.
                    commonLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Set on the copied objects, their selectors and their pods.
                    commonAnnotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Set on the copied objects and their pods.
                    patches:
                      type: object
                      additionalProperties:
                        type: string
                      description: Strategic merge patches, addressed to the original names and applied in the order of their keys.
                  description: How the copy differs from production.
                hooks:
                  type: object
                  properties:
                    init:
                      type: object
                      properties:
                        template:
                          type: object
                          properties:
                            metadata:
                              type: object
                              properties:
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: Labels to set.
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: Annotations to set.
                              x-kubernetes-preserve-unknown-fields: true
                              description: Labels and annotations.
                            spec:
                              type: object
                              properties:
                                containers:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      image:
                                        type: string
                                        description: The container's image.
                                      ports:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            hostPort:
                                              type: number
                                              description: The port's number on the node.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: The ports that it serves.
                                      securityContext:
                                        type: object
                                        properties:
                                          privileged:
                                            type: boolean
                                            description: Gives the container the whole node.
                                          capabilities:
                                            type: object
                                            properties:
                                              add:
                                                type: array
                                                items:
                                                  type: string
                                                description: Those to add.
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: Linux capabilities.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The user and privileges.
                                      volumeMounts:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            mountPath:
                                              type: string
                                              description: The folder in the container.
                                            subPath:
                                              type: string
                                              description: Mounts only this part of the volume.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as folders.
                                      volumeDevices:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            devicePath:
                                              type: string
                                              description: The device in the container.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as block devices.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: The pod's containers. Fields not listed here are passed on to Kubernetes.
                                initContainers:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      image:
                                        type: string
                                        description: The container's image.
                                      ports:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            hostPort:
                                              type: number
                                              description: The port's number on the node.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: The ports that it serves.
                                      securityContext:
                                        type: object
                                        properties:
                                          privileged:
                                            type: boolean
                                            description: Gives the container the whole node.
                                          capabilities:
                                            type: object
                                            properties:
                                              add:
                                                type: array
                                                items:
                                                  type: string
                                                description: Those to add.
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: Linux capabilities.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The user and privileges.
                                      volumeMounts:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            mountPath:
                                              type: string
                                              description: The folder in the container.
                                            subPath:
                                              type: string
                                              description: Mounts only this part of the volume.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as folders.
                                      volumeDevices:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            devicePath:
                                              type: string
                                              description: The device in the container.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as block devices.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: Containers that run first, one after another.
                                serviceAccountName:
                                  type: string
                                  description: The pods' service account.
                                volumes:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      persistentVolumeClaim:
                                        type: object
                                        properties:
                                          claimName:
                                            type: string
                                            description: The claim's name.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: A claim to mount.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: Makes the run a volume check, which has no strategy.
                              x-kubernetes-preserve-unknown-fields: true
                              description: A PodSpec. Fields not listed here are passed on to Kubernetes.
                          x-kubernetes-preserve-unknown-fields: true
                          description: The hook's pod.
                        activeDeadlineSeconds:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: How long the hook may take.
                        completions:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: How many of its pods must succeed.
                      x-kubernetes-preserve-unknown-fields: true
                      description: Runs first.
                    preValidation:
                      type: object
                      properties:
                        template:
                          type: object
                          properties:
                            metadata:
                              type: object
                              properties:
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: Labels to set.
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: Annotations to set.
                              x-kubernetes-preserve-unknown-fields: true
                              description: Labels and annotations.
                            spec:
                              type: object
                              properties:
                                containers:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      image:
                                        type: string
                                        description: The container's image.
                                      ports:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            hostPort:
                                              type: number
                                              description: The port's number on the node.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: The ports that it serves.
                                      securityContext:
                                        type: object
                                        properties:
                                          privileged:
                                            type: boolean
                                            description: Gives the container the whole node.
                                          capabilities:
                                            type: object
                                            properties:
                                              add:
                                                type: array
                                                items:
                                                  type: string
                                                description: Those to add.
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: Linux capabilities.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The user and privileges.
                                      volumeMounts:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            mountPath:
                                              type: string
                                              description: The folder in the container.
                                            subPath:
                                              type: string
                                              description: Mounts only this part of the volume.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as folders.
                                      volumeDevices:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            devicePath:
                                              type: string
                                              description: The device in the container.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as block devices.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: The pod's containers. Fields not listed here are passed on to Kubernetes.
                                initContainers:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      image:
                                        type: string
                                        description: The container's image.
                                      ports:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            hostPort:
                                              type: number
                                              description: The port's number on the node.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: The ports that it serves.
                                      securityContext:
                                        type: object
                                        properties:
                                          privileged:
                                            type: boolean
                                            description: Gives the container the whole node.
                                          capabilities:
                                            type: object
                                            properties:
                                              add:
                                                type: array
                                                items:
                                                  type: string
                                                description: Those to add.
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: Linux capabilities.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The user and privileges.
                                      volumeMounts:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            mountPath:
                                              type: string
                                              description: The folder in the container.
                                            subPath:
                                              type: string
                                              description: Mounts only this part of the volume.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as folders.
                                      volumeDevices:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            devicePath:
                                              type: string
                                              description: The device in the container.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as block devices.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: Containers that run first, one after another.
                                serviceAccountName:
                                  type: string
                                  description: The pods' service account.
                                volumes:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      persistentVolumeClaim:
                                        type: object
                                        properties:
                                          claimName:
                                            type: string
                                            description: The claim's name.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: A claim to mount.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: Makes the run a volume check, which has no strategy.
                              x-kubernetes-preserve-unknown-fields: true
                              description: A PodSpec. Fields not listed here are passed on to Kubernetes.
                          x-kubernetes-preserve-unknown-fields: true
                          description: The hook's pod.
                        activeDeadlineSeconds:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: How long the hook may take.
                        completions:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: How many of its pods must succeed.
                      x-kubernetes-preserve-unknown-fields: true
                      description: Runs second.
                    validation:
                      type: object
                      properties:
                        template:
                          type: object
                          properties:
                            metadata:
                              type: object
                              properties:
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: Labels to set.
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                  description: Annotations to set.
                              x-kubernetes-preserve-unknown-fields: true
                              description: Labels and annotations.
                            spec:
                              type: object
                              properties:
                                containers:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      image:
                                        type: string
                                        description: The container's image.
                                      ports:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            hostPort:
                                              type: number
                                              description: The port's number on the node.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: The ports that it serves.
                                      securityContext:
                                        type: object
                                        properties:
                                          privileged:
                                            type: boolean
                                            description: Gives the container the whole node.
                                          capabilities:
                                            type: object
                                            properties:
                                              add:
                                                type: array
                                                items:
                                                  type: string
                                                description: Those to add.
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: Linux capabilities.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The user and privileges.
                                      volumeMounts:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            mountPath:
                                              type: string
                                              description: The folder in the container.
                                            subPath:
                                              type: string
                                              description: Mounts only this part of the volume.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as folders.
                                      volumeDevices:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            devicePath:
                                              type: string
                                              description: The device in the container.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as block devices.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: The pod's containers. Fields not listed here are passed on to Kubernetes.
                                initContainers:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      image:
                                        type: string
                                        description: The container's image.
                                      ports:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            hostPort:
                                              type: number
                                              description: The port's number on the node.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: The ports that it serves.
                                      securityContext:
                                        type: object
                                        properties:
                                          privileged:
                                            type: boolean
                                            description: Gives the container the whole node.
                                          capabilities:
                                            type: object
                                            properties:
                                              add:
                                                type: array
                                                items:
                                                  type: string
                                                description: Those to add.
                                            x-kubernetes-preserve-unknown-fields: true
                                            description: Linux capabilities.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: The user and privileges.
                                      volumeMounts:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            mountPath:
                                              type: string
                                              description: The folder in the container.
                                            subPath:
                                              type: string
                                              description: Mounts only this part of the volume.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as folders.
                                      volumeDevices:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            name:
                                              type: string
                                              description: Its name.
                                            devicePath:
                                              type: string
                                              description: The device in the container.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Where volumes appear as block devices.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: Containers that run first, one after another.
                                serviceAccountName:
                                  type: string
                                  description: The pods' service account.
                                volumes:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                        description: Its name.
                                      persistentVolumeClaim:
                                        type: object
                                        properties:
                                          claimName:
                                            type: string
                                            description: The claim's name.
                                        x-kubernetes-preserve-unknown-fields: true
                                        description: A claim to mount.
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: Makes the run a volume check, which has no strategy.
                              x-kubernetes-preserve-unknown-fields: true
                              description: A PodSpec. Fields not listed here are passed on to Kubernetes.
                          x-kubernetes-preserve-unknown-fields: true
                          description: The hook's pod.
                        activeDeadlineSeconds:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: How long the hook may take.
                        completions:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: How many of its pods must succeed.
                      x-kubernetes-preserve-unknown-fields: true
                      description: Runs last, and is required. It must fail on bad data.
                  description: JobSpecs that run one after another once the copy is ready.
                hooksReachProduction:
                  type: array
                  items:
                    enum:
                    - init
                    - preValidation
                    - validation
                    type: string
                  description: The hooks that may connect to production's pods.
                autoTrigger:
                  type: boolean
                  description: Tests each complete new set of snapshots.
                schedule:
                  type: object
                  properties:
                    cron:
                      type: string
                      description: A cron expression, such as "0 3 * * *".
                    timeZone:
                      type: string
                      description: "An IANA name. Default: UTC."
                    pick:
                      enum:
                      - latest
                      - random
                      type: string
                      description: "Which complete set of snapshots: latest (the default) or random."
                  description: When to test.
                maxSpread:
                  type: string
                  description: "How far apart the snapshots of one set may be. Default: 10m."
                staleAfter:
                  type: string
                  description: "How old a volume's newest proven data may be. Default: 7d."
                keepFor:
                  type: string
                  description: "How long a run with cleanup: false keeps its copy. Default: 24h."
                history:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: "Finished runs to keep, besides the latest pass. Default: 10."
                timeouts:
                  type: object
                  properties:
                    snapshots:
                      type: string
                      description: "For ready snapshots. Default: 15m."
                    start:
                      type: string
                      description: "For the copy to start. Default: 30m."
                    hook:
                      type: string
                      description: "For each hook. Default: 1h."
                    cleanup:
                      type: string
                      description: "For the copy to go. Default: 10m."
                  description: How long each wait may last.
              description: What is wanted.
            status:
              type: object
              properties:
                observedGeneration:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: The generation of the spec that this is about.
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        description: True, False or Unknown.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause in full and, where there is one, the cure.
                      observedGeneration:
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        type: integer
                        description: The generation of the spec that this is about.
                      lastTransitionTime:
                        type: string
                        description: When the condition's status last changed.
                    x-kubernetes-preserve-unknown-fields: true
                  description: How things stand, each with its reason.
                activeRun:
                  type: object
                  properties:
                    name:
                      type: string
                      description: Its name.
                    uid:
                      type: string
                      description: Its UID.
                  x-kubernetes-preserve-unknown-fields: true
                  description: The run that holds a copy now.
                lastRun:
                  type: object
                  properties:
                    name:
                      type: string
                      description: Its name.
                    time:
                      type: string
                      description: When it happened.
                    verdict:
                      enum:
                      - Passed
                      - Failed
                      - Error
                      type: string
                      description: Passed; Failed, if the data was read and is bad; or Error, if nothing was learned.
                    reason:
                      type: string
                      description: The cause, in one word.
                  x-kubernetes-preserve-unknown-fields: true
                  description: The latest run with a verdict.
                lastPass:
                  type: object
                  properties:
                    name:
                      type: string
                      description: Its name.
                    time:
                      type: string
                      description: When it happened.
                    restoreSeconds:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: From the first object created until the data was open.
                    snapshotAgeSeconds:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: The age of the oldest snapshot when the run chose it.
                  x-kubernetes-preserve-unknown-fields: true
                  description: The latest pass.
                lastSet:
                  type: object
                  properties:
                    uids:
                      type: array
                      items:
                        type: string
                      description: Their UIDs.
                    time:
                      type: string
                      description: When it happened.
                  x-kubernetes-preserve-unknown-fields: true
                  description: The snapshots that last triggered a run.
                nextScheduledTime:
                  type: string
                  description: When the schedule next starts a run.
                scheduledBy:
                  type: string
                  description: The schedule that this time follows from.
              x-kubernetes-preserve-unknown-fields: true
              default:
                conditions:
                - type: Reconciling
                  status: "True"
                  reason: NotYetSeen
                  message: Stowage has yet to report on it
              description: What Stowage last saw. Only Stowage writes it.
          x-kubernetes-preserve-unknown-fields: true
          description: Restores a StatefulSet's snapshots into an isolated copy, and runs your checks against it.
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: validationruns.snapshotmanager.ciscosso.io
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    group: snapshotmanager.ciscosso.io
    scope: Namespaced
    names:
      kind: ValidationRun
      plural: validationruns
      singular: validationrun
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
      - name: Strategy
        type: string
        jsonPath: .metadata.ownerReferences[0].name
      - name: Phase
        type: string
        jsonPath: .status.phase
      - name: Verdict
        type: string
        jsonPath: .status.verdict
      - name: Reason
        type: string
        jsonPath: .status.reason
      - name: Restore-Seconds
        type: integer
        jsonPath: .status.restoreSeconds
      - name: Snapshot-Age-Seconds
        type: integer
        jsonPath: .status.snapshotAgeSeconds
        priority: 1
      - name: Message
        type: string
        jsonPath: .status.message
        priority: 1
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                objects:
                  description: Accepted as in upstream's kind, and ignored.
                  x-kubernetes-preserve-unknown-fields: true
                suffix:
                  description: Accepted as in upstream's kind, and ignored.
                  x-kubernetes-preserve-unknown-fields: true
                claimsToSnapshots:
                  type: object
                  additionalProperties:
                    type: string
                  description: The snapshot to use for each claim. Without it, the run picks a complete set.
                pick:
                  enum:
                  - latest
                  - random
                  type: string
                  description: "Which complete set of snapshots: latest (the default) or random."
                cleanup:
                  type: boolean
                  description: false keeps the copy. Setting it to true later removes it.
                volumes:
                  required:
                  - claims
                  type: object
                  properties:
                    claims:
                      minItems: 1
                      maxItems: 24
                      description: The claims that one pod uses, or one that none does.
                      type: array
                      items:
                        type: string
                    usedBy:
                      description: Whose image and user to take. Without it, the namespace is searched.
                      required:
                      - kind
                      - name
                      type: object
                      properties:
                        kind:
                          enum:
                          - Pod
                          - StatefulSet
                          - Deployment
                          type: string
                          description: Its kind.
                        name:
                          type: string
                          description: Its name.
                    takeSnapshot:
                      description: Takes new snapshots, and removes them afterwards unless keep is set.
                      type: object
                      properties:
                        class:
                          type: string
                          description: "The VolumeSnapshotClass. Default: the driver's."
                        keep:
                          type: boolean
                          description: Keeps the snapshots afterwards.
                    velero:
                      required:
                      - namespace
                      - backup
                      type: object
                      properties:
                        namespace:
                          type: string
                          description: Velero's namespace.
                        backup:
                          type: string
                          description: The Backup's name.
                      description: Tests the snapshots that this backup recorded for the run's claims. Only a RestorePolicy sets it.
                    check:
                      required:
                      - image
                      - command
                      type: object
                      properties:
                        image:
                          minLength: 1
                          type: string
                          description: The container's image.
                        command:
                          minItems: 1
                          type: array
                          items:
                            type: string
                          description: The program and its arguments.
                      description: Your own check, after the built-in one. It finds each copy at /volumes/CLAIM, and must fail on bad data.
                    storageClass:
                      description: Of the copies. By default, each claim's own.
                      type: string
                    timeouts:
                      type: object
                      properties:
                        snapshots:
                          type: string
                          description: "For ready snapshots. Default: 15m."
                        start:
                          type: string
                          description: "For the copy to start. Default: 30m."
                        check:
                          type: string
                          description: For the check.
                      description: How long each wait may last.
                  description: Makes the run a volume check, which has no strategy.
              description: What is wanted.
            status:
              type: object
              properties:
                phase:
                  enum:
                  - Pending
                  - Planning
                  - Restoring
                  - Starting
                  - Init
                  - PreValidation
                  - Validation
                  - Marking
                  - CleaningUp
                  - Done
                  type: string
                  description: How far the run has come. It ends in Done.
                verdict:
                  enum:
                  - Passed
                  - Failed
                  - Error
                  type: string
                  description: Passed; Failed, if the data was read and is bad; or Error, if nothing was learned.
                reason:
                  type: string
                  description: The cause, in one word.
                message:
                  type: string
                  description: The cause in full and, where there is one, the cure.
                conditions:
                  type: array
                  items:
                    required:
                    - type
                    - status
                    type: object
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        description: True, False or Unknown.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause in full and, where there is one, the cure.
                      observedGeneration:
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        type: integer
                        description: The generation of the spec that this is about.
                      lastTransitionTime:
                        type: string
                        description: When the condition's status last changed.
                    x-kubernetes-preserve-unknown-fields: true
                  description: How things stand, each with its reason.
                decidedAt:
                  type: string
                  description: When the verdict was reached.
                deadline:
                  type: string
                  description: When the present wait runs out.
                nextCheck:
                  type: string
                  description: When Stowage will look again.
                strategy:
                  required:
                  - name
                  - uid
                  type: object
                  properties:
                    name:
                      type: string
                      description: Its name.
                    uid:
                      type: string
                      description: Its UID.
                    generation:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: Its generation when the run began.
                  x-kubernetes-preserve-unknown-fields: true
                  description: The strategy that the run follows.
                snapshots:
                  type: array
                  items:
                    required:
                    - claim
                    - name
                    - uid
                    - creationTime
                    - driver
                    type: object
                    properties:
                      claim:
                        type: string
                        description: The claim in production.
                      name:
                        type: string
                        description: Its name.
                      uid:
                        type: string
                        description: Its UID.
                      creationTime:
                        type: string
                        description: When the snapshot was taken.
                      group:
                        type: string
                        description: Its VolumeGroupSnapshot, or CloudNativePG's Backup.
                      backup:
                        type: string
                        description: The namespace and name of the Velero Backup that it is from.
                      driver:
                        type: string
                        description: Its CSI driver.
                      handle:
                        type: string
                        description: The driver's ID for it.
                      size:
                        type: string
                        description: The least that a restore must request.
                      volumeMode:
                        type: string
                        description: Filesystem or Block.
                      sourceClass:
                        type: string
                        description: The StorageClass of production's claim.
                      sourceVolume:
                        required:
                        - type
                        - id
                        type: object
                        properties:
                          type:
                            type: string
                            description: Such as CSI.
                          id:
                            type: string
                            description: The storage system's ID for it.
                        x-kubernetes-preserve-unknown-fields: true
                        description: The volume that it was taken of.
                      volumeHandle:
                        type: string
                        description: The CSI volume that it was taken of.
                      claimUid:
                        type: string
                        description: That claim's UID, if the snapshot is of its very volume.
                      volumeUid:
                        type: string
                        description: The UID of that claim's PersistentVolume.
                      restoredAs:
                        type: string
                        description: The copy's claim.
                      mounted:
                        type: boolean
                        description: A container of the run started with that claim.
                    x-kubernetes-preserve-unknown-fields: true
                  description: One for each volume.
                snapshotAgeSeconds:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: The age of the oldest snapshot when the run chose it.
                spreadSeconds:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: From the oldest snapshot to the newest.
                plan:
                  required:
                  - statefulSets
                  - checks
                  - timeouts
                  - keepFor
                  type: object
                  properties:
                    statefulSets:
                      type: array
                      items:
                        required:
                        - name
                        - replicas
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name.
                          replicas:
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                            type: integer
                            description: How many pods it has.
                        x-kubernetes-preserve-unknown-fields: true
                      description: The copy's workloads.
                    checks:
                      type: array
                      items:
                        required:
                        - hook
                        - job
                        - images
                        type: object
                        properties:
                          hook:
                            enum:
                            - init
                            - preValidation
                            - validation
                            type: string
                            description: Which hook it is.
                          job:
                            type: string
                            description: The Job's name.
                          images:
                            type: array
                            items:
                              type: string
                            description: The images that it runs.
                          timeout:
                            type: string
                            description: Its own time limit.
                        x-kubernetes-preserve-unknown-fields: true
                      description: The Jobs that judge the data, in order.
                    probe:
                      type: string
                      description: The pod that tells whether isolation holds.
                    timeouts:
                      required:
                      - snapshots
                      - start
                      - hook
                      - cleanup
                      type: object
                      properties:
                        snapshots:
                          type: string
                          description: "For ready snapshots. Default: 15m."
                        start:
                          type: string
                          description: "For the copy to start. Default: 30m."
                        hook:
                          type: string
                          description: "For each hook. Default: 1h."
                        cleanup:
                          type: string
                          description: "For the copy to go. Default: 10m."
                      x-kubernetes-preserve-unknown-fields: true
                      description: How long each wait may last.
                    keepFor:
                      type: string
                      description: "How long a run with cleanup: false keeps its copy. Default: 24h."
                  x-kubernetes-preserve-unknown-fields: true
                  description: What opens the restored volumes, and what judges them.
                planHash:
                  type: string
                  description: A digest of the objects to create.
                objects:
                  type: array
                  items:
                    required:
                    - kind
                    - name
                    type: object
                    properties:
                      kind:
                        type: string
                        description: Its kind.
                      name:
                        type: string
                        description: Its name.
                    x-kubernetes-preserve-unknown-fields: true
                  description: What the run created.
                warnings:
                  type: array
                  items:
                    type: string
                  description: What deserves a look, and doesn't change the verdict.
                restoreSeconds:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: From the first object created until the data was open.
                checks:
                  type: array
                  items:
                    required:
                    - hook
                    - job
                    - images
                    - uid
                    type: object
                    properties:
                      hook:
                        enum:
                        - init
                        - preValidation
                        - validation
                        type: string
                        description: Which hook it is.
                      job:
                        type: string
                        description: The Job's name.
                      images:
                        type: array
                        items:
                          type: string
                        description: The images that it runs.
                      timeout:
                        type: string
                        description: Its own time limit.
                      uid:
                        type: string
                        description: Its UID.
                      copyPods:
                        type: string
                        description: A digest of the copy's pods that it runs against.
                      startedAt:
                        type: string
                        description: When its main container started.
                      result:
                        enum:
                        - Passed
                        - Failed
                        - Interrupted
                        type: string
                        description: Passed, Failed or Interrupted.
                    x-kubernetes-preserve-unknown-fields: true
                  description: The Jobs that judge the data, in order.
                interruptions:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: How often a check had to be started again.
                evidence:
                  required:
                  - events
                  - logs
                  type: object
                  properties:
                    events:
                      type: array
                      items:
                        type: string
                      description: Warning events.
                    logs:
                      type: array
                      items:
                        required:
                        - pod
                        - container
                        - state
                        - tail
                        type: object
                        properties:
                          pod:
                            type: string
                            description: The pod's name.
                          container:
                            type: string
                            description: The container's name.
                          state:
                            type: string
                            description: How the container stood.
                          tail:
                            type: string
                            description: Its last lines.
                        x-kubernetes-preserve-unknown-fields: true
                      description: The ends of containers' logs.
                  x-kubernetes-preserve-unknown-fields: true
                  description: What was seen before clean-up, with passwords masked.
                recorded:
                  type: boolean
                  description: The verdict is in its volumes' RestoreRecords.
                expected:
                  required:
                  - volumes
                  - leftOut
                  type: object
                  properties:
                    volumes:
                      type: array
                      items:
                        required:
                        - claim
                        type: object
                        properties:
                          claim:
                            type: string
                            description: The claim in production.
                          chosen:
                            enum:
                            - postgres
                            - mysql
                            - mongodb
                            - redis
                            - sqlite
                            - disk
                            - files
                            type: string
                            description: The check that the claim's annotation names.
                          hinted:
                            enum:
                            - postgres
                            - mysql
                            - mongodb
                            - redis
                            - sqlite
                            - disk
                            - files
                            type: string
                            description: The check that the name of its image suggests.
                          lastPass:
                            type: object
                            properties:
                              check:
                                type: string
                                description: The check that ran.
                              counts:
                                type: object
                                properties:
                                  files:
                                    minimum: -9007199254740991
                                    maximum: 9007199254740991
                                    type: integer
                                    description: Files read.
                                  bytes:
                                    minimum: -9007199254740991
                                    maximum: 9007199254740991
                                    type: integer
                                    description: Bytes read.
                                  tables:
                                    minimum: -9007199254740991
                                    maximum: 9007199254740991
                                    type: integer
                                    description: Tables or collections checked.
                                  rows:
                                    minimum: -9007199254740991
                                    maximum: 9007199254740991
                                    type: integer
                                    description: Rows, documents or keys found.
                                x-kubernetes-preserve-unknown-fields: true
                                description: What the check counted.
                            x-kubernetes-preserve-unknown-fields: true
                            description: The latest pass.
                        x-kubernetes-preserve-unknown-fields: true
                      description: One for each claim.
                    leftOut:
                      type: array
                      items:
                        type: string
                      description: Claims of the same pod that are not checked.
                  x-kubernetes-preserve-unknown-fields: true
                  description: What was known of the volumes before the check.
                attempt:
                  required:
                  - reader
                  - volumes
                  type: object
                  properties:
                    reader:
                      enum:
                      - own
                      - stowage
                      - busybox
                      type: string
                      description: Whose image reads the volumes.
                    runAs:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: The user that reads them.
                    volumes:
                      type: array
                      items:
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        type: integer
                      description: The claims that this attempt reads.
                    passes:
                      type: array
                      items:
                        required:
                        - claim
                        - verdict
                        - reason
                        - message
                        type: object
                        properties:
                          claim:
                            type: string
                            description: The claim in production.
                          verdict:
                            enum:
                            - Passed
                            - Failed
                            - Error
                            type: string
                            description: Passed; Failed, if the data was read and is bad; or Error, if nothing was learned.
                          reason:
                            type: string
                            description: The cause, in one word.
                          message:
                            type: string
                            description: The cause in full and, where there is one, the cure.
                          check:
                            enum:
                            - postgres
                            - mysql
                            - mongodb
                            - redis
                            - sqlite
                            - disk
                            - files
                            type: string
                            description: The check that ran.
                          depth:
                            enum:
                            - Verified
                            - Read
                            type: string
                            description: Verified, if the engine checked its structure; else Read.
                          counts:
                            type: object
                            properties:
                              files:
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                                type: integer
                                description: Files read.
                              bytes:
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                                type: integer
                                description: Bytes read.
                              tables:
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                                type: integer
                                description: Tables or collections checked.
                              rows:
                                minimum: -9007199254740991
                                maximum: 9007199254740991
                                type: integer
                                description: Rows, documents or keys found.
                            x-kubernetes-preserve-unknown-fields: true
                            description: What the check counted.
                          warnings:
                            type: array
                            items:
                              type: string
                            description: What deserves a look, and doesn't change the verdict.
                        x-kubernetes-preserve-unknown-fields: true
                      description: What the built-in check passed, and your own has yet to.
                  x-kubernetes-preserve-unknown-fields: true
                  description: How the check is being run.
                findings:
                  type: array
                  items:
                    required:
                    - claim
                    - verdict
                    - reason
                    - message
                    type: object
                    properties:
                      claim:
                        type: string
                        description: The claim in production.
                      verdict:
                        enum:
                        - Passed
                        - Failed
                        - Error
                        type: string
                        description: Passed; Failed, if the data was read and is bad; or Error, if nothing was learned.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause in full and, where there is one, the cure.
                      check:
                        enum:
                        - postgres
                        - mysql
                        - mongodb
                        - redis
                        - sqlite
                        - disk
                        - files
                        type: string
                        description: The check that ran.
                      depth:
                        enum:
                        - Verified
                        - Read
                        type: string
                        description: Verified, if the engine checked its structure; else Read.
                      counts:
                        type: object
                        properties:
                          files:
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                            type: integer
                            description: Files read.
                          bytes:
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                            type: integer
                            description: Bytes read.
                          tables:
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                            type: integer
                            description: Tables or collections checked.
                          rows:
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                            type: integer
                            description: Rows, documents or keys found.
                        x-kubernetes-preserve-unknown-fields: true
                        description: What the check counted.
                      warnings:
                        type: array
                        items:
                          type: string
                        description: What deserves a look, and doesn't change the verdict.
                    x-kubernetes-preserve-unknown-fields: true
                  description: What the check found on each volume.
                provenAt:
                  type: string
                  description: The oldest proof among the run's volumes, which decides its place in the queue.
                keptUntil:
                  type: string
                  description: When a kept copy will be removed.
                volumes:
                  type: array
                  items:
                    type: string
                  description: The PersistentVolumes of the copy's claims.
                leaks:
                  type: array
                  items:
                    type: string
                  description: What clean-up could not remove.
                kustStarted:
                  type: string
                  description: When creating the copy began.
                kustFinished:
                  type: string
                  description: When creating the copy ended.
                initStarted:
                  type: string
                  description: When the init hook began.
                initFinished:
                  type: string
                  description: When the init hook ended.
                preValidationStarted:
                  type: string
                  description: When the preValidation hook began.
                preValidationFinished:
                  type: string
                  description: When the preValidation hook ended.
                validationStarted:
                  type: string
                  description: When the check began.
                validationFinished:
                  type: string
                  description: When the check ended.
                cleanupStarted:
                  type: string
                  description: When clean-up began.
                cleanupFinished:
                  type: string
                  description: When clean-up ended.
              x-kubernetes-preserve-unknown-fields: true
              default:
                conditions:
                - type: Reconciling
                  status: "True"
                  reason: NotYetSeen
                  message: Stowage has yet to report on it
              description: What Stowage last saw. Only Stowage writes it.
          x-kubernetes-preserve-unknown-fields: true
          description: "One restore test: of a strategy, or a check of volumes."
always:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: restorepolicies.stowage.dev
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    group: stowage.dev
    scope: Cluster
    names:
      kind: RestorePolicy
      plural: restorepolicies
      singular: restorepolicy
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
      - name: Ready
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].status
      - name: Volumes
        type: integer
        jsonPath: .status.volumes.total
      - name: Proven
        type: integer
        jsonPath: .status.volumes.proven
      - name: Failing
        type: integer
        jsonPath: .status.volumes.failing
      - name: Stale
        type: integer
        jsonPath: .status.volumes.stale
      - name: Slow
        type: integer
        jsonPath: .status.volumes.slow
        priority: 1
      - name: Unproven
        type: integer
        jsonPath: .status.volumes.unproven
      - name: Untested
        type: integer
        jsonPath: .status.untested
        priority: 1
      - name: Behind
        type: string
        jsonPath: .status.conditions[?(@.type=="Behind")].status
      - name: Next
        type: string
        jsonPath: .status.nextScheduledTime
      - name: Problem
        type: string
        jsonPath: .status.conditions[?(@.type=="Ready")].message
        priority: 1
      - name: Age
        type: date
        jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          required:
          - spec
          type: object
          properties:
            spec:
              required:
              - schedule
              type: object
              properties:
                namespaceSelector:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that must have these values.
                    matchExpressions:
                      type: array
                      items:
                        required:
                        - key
                        - operator
                        type: object
                        properties:
                          key:
                            type: string
                            description: The key.
                          operator:
                            enum:
                            - In
                            - NotIn
                            - Exists
                            - DoesNotExist
                            type: string
                            description: In, NotIn, Exists or DoesNotExist.
                          values:
                            type: array
                            items:
                              type: string
                            description: For In and NotIn.
                      description: Conditions on labels, which must all hold.
                  description: "The namespaces to cover, by their labels. Default: all."
                claimSelector:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that must have these values.
                    matchExpressions:
                      type: array
                      items:
                        required:
                        - key
                        - operator
                        type: object
                        properties:
                          key:
                            type: string
                            description: The key.
                          operator:
                            enum:
                            - In
                            - NotIn
                            - Exists
                            - DoesNotExist
                            type: string
                            description: In, NotIn, Exists or DoesNotExist.
                          values:
                            type: array
                            items:
                              type: string
                            description: For In and NotIn.
                      description: Conditions on labels, which must all hold.
                  description: "The claims to cover there, by their labels. Default: all."
                schedule:
                  required:
                  - cron
                  type: object
                  properties:
                    cron:
                      type: string
                      description: A cron expression, such as "0 3 * * *".
                    timeZone:
                      type: string
                      description: "An IANA name. Default: UTC."
                  description: When to test.
                snapshots:
                  type: object
                  properties:
                    take:
                      required:
                      - keep
                      type: object
                      properties:
                        keep:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: How many turns to keep a ready snapshot of. The newest proven one stays besides.
                        class:
                          type: string
                          description: "A VolumeSnapshotClass whose deletionPolicy is Delete. Default: the driver's."
                      description: Takes a snapshot of each volume at each turn.
                    velero:
                      type: object
                      properties:
                        namespace:
                          type: string
                          description: "Velero's namespace. Default: velero."
                        schedule:
                          type: string
                          description: "The Velero Schedule whose backups count. Default: any backup."
                      description: Tests the CSI snapshots of Velero's newest Completed backup. Needs stowage install --velero.
                  description: "Where snapshots come from. Default: the newest that exists, whoever took it."
                check:
                  required:
                  - image
                  - command
                  type: object
                  properties:
                    image:
                      minLength: 1
                      type: string
                      description: The container's image.
                    command:
                      minItems: 1
                      type: array
                      items:
                        type: string
                      description: The program and its arguments.
                  description: Your own check, after the built-in one. It finds each copy at /volumes/CLAIM, and must fail on bad data.
                objectives:
                  type: object
                  properties:
                    maxDataAge:
                      type: string
                      description: How old the newest proven data may be.
                    maxRestoreTime:
                      type: string
                      description: How long a restore may take.
                  description: What the volume is held to.
              description: What is wanted.
            status:
              type: object
              properties:
                observedGeneration:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: The generation of the spec that this is about.
                conditions:
                  type: array
                  items:
                    required:
                    - type
                    - status
                    type: object
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        description: True, False or Unknown.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause in full and, where there is one, the cure.
                      observedGeneration:
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        type: integer
                        description: The generation of the spec that this is about.
                      lastTransitionTime:
                        type: string
                        description: When the condition's status last changed.
                    x-kubernetes-preserve-unknown-fields: true
                  description: How things stand, each with its reason.
                volumes:
                  required:
                  - total
                  - proven
                  - failing
                  - stale
                  - slow
                  - unproven
                  - exempt
                  type: object
                  properties:
                    total:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: All of them.
                    proven:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: Those that passed, and meet the objectives.
                    failing:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: Those whose latest verdict is Failed.
                    stale:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: Those whose proven data is older than maxDataAge.
                    slow:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: Those that took longer to restore than maxRestoreTime.
                    unproven:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: Those that have never passed.
                    exempt:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: Those with the annotation stowage.dev/exempt.
                  x-kubernetes-preserve-unknown-fields: true
                  description: The volumes that it covers, by state.
                untested:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: The volumes that this turn has yet to finish with.
                notOptedIn:
                  type: array
                  items:
                    type: string
                  description: The first 40 selected namespaces in which Stowage may not act.
                turnStartedAt:
                  type: string
                  description: When the present turn began.
                nextScheduledTime:
                  type: string
                  description: When the schedule next starts a run.
                scheduledBy:
                  type: string
                  description: The schedule that this time follows from.
                velero:
                  type: object
                  properties:
                    backup:
                      type: string
                      description: The newest Completed backup at that time.
                    problem:
                      required:
                      - reason
                      - message
                      type: object
                      properties:
                        reason:
                          type: string
                          description: The cause, in one word.
                        message:
                          type: string
                          description: The cause in full and, where there is one, the cure.
                      x-kubernetes-preserve-unknown-fields: true
                      description: Why they can't be read.
                    since:
                      type: string
                      description: When the retries began.
                    nextCheck:
                      type: string
                      description: When Stowage will look again.
                  x-kubernetes-preserve-unknown-fields: true
                  description: What was last read of Velero's backups.
              x-kubernetes-preserve-unknown-fields: true
              default:
                conditions:
                - type: Reconciling
                  status: "True"
                  reason: NotYetSeen
                  message: Stowage has yet to report on it
              description: What Stowage last saw. Only Stowage writes it.
          x-kubernetes-preserve-unknown-fields: true
          description: Tests every volume that it selects on a schedule, and can take and expire their snapshots.
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-authors
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationstrategies
        operations:
        - CREATE
        - UPDATE
        scope: "*"
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationruns
        operations:
        - CREATE
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: oldObject == null || object.?spec != oldObject.?spec
    validations:
    - expression: authorizer.group('batch').resource('jobs').namespace(request.namespace).check('create').allowed()
      message: Stowage would create jobs for this object, so you need the right to create them in its namespace
      reason: Forbidden
    - expression: authorizer.group('apps').resource('statefulsets').namespace(request.namespace).check('create').allowed()
      message: Stowage would create statefulsets for this object, so you need the right to create them in its namespace
      reason: Forbidden
    - expression: authorizer.group('').resource('services').namespace(request.namespace).check('create').allowed()
      message: Stowage would create services for this object, so you need the right to create them in its namespace
      reason: Forbidden
    - expression: authorizer.group('').resource('configmaps').namespace(request.namespace).check('create').allowed()
      message: Stowage would create configmaps for this object, so you need the right to create them in its namespace
      reason: Forbidden
    - expression: authorizer.group('').resource('serviceaccounts').namespace(request.namespace).check('create').allowed()
      message: Stowage would create serviceaccounts for this object, so you need the right to create them in its namespace
      reason: Forbidden
    - expression: authorizer.group('networking.k8s.io').resource('networkpolicies').namespace(request.namespace).check('create').allowed()
      message: Stowage would create networkpolicies for this object, so you need the right to create them in its namespace
      reason: Forbidden
    - expression: authorizer.group('').resource('persistentvolumeclaims').namespace(request.namespace).check('create').allowed()
      message: Stowage would create persistentvolumeclaims for this object, so you need the right to create them in its namespace
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-authors
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-authors
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-snapshot-takers
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationruns
        operations:
        - CREATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: object.?spec.volumes.takeSnapshot.hasValue()
    validations:
    - expression: authorizer.group('snapshot.storage.k8s.io').resource('volumesnapshots').namespace(request.namespace).check('create').allowed()
      message: Stowage would create volumesnapshots for this object, so you need the right to create them in its namespace
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-snapshot-takers
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-snapshot-takers
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-policy-authors
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - stowage.dev
        apiVersions:
        - "*"
        resources:
        - restorepolicies
        operations:
        - CREATE
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: oldObject == null || object.?spec != oldObject.?spec
    validations:
    - expression: authorizer.group('batch').resource('jobs').check('create').allowed()
      message: Stowage would create jobs for this policy, so you need the right to create them in every namespace
      reason: Forbidden
    - expression: authorizer.group('apps').resource('statefulsets').check('create').allowed()
      message: Stowage would create statefulsets for this policy, so you need the right to create them in every namespace
      reason: Forbidden
    - expression: authorizer.group('').resource('services').check('create').allowed()
      message: Stowage would create services for this policy, so you need the right to create them in every namespace
      reason: Forbidden
    - expression: authorizer.group('').resource('configmaps').check('create').allowed()
      message: Stowage would create configmaps for this policy, so you need the right to create them in every namespace
      reason: Forbidden
    - expression: authorizer.group('').resource('serviceaccounts').check('create').allowed()
      message: Stowage would create serviceaccounts for this policy, so you need the right to create them in every namespace
      reason: Forbidden
    - expression: authorizer.group('networking.k8s.io').resource('networkpolicies').check('create').allowed()
      message: Stowage would create networkpolicies for this policy, so you need the right to create them in every namespace
      reason: Forbidden
    - expression: authorizer.group('').resource('persistentvolumeclaims').check('create').allowed()
      message: Stowage would create persistentvolumeclaims for this policy, so you need the right to create them in every namespace
      reason: Forbidden
    - expression: authorizer.group('snapshot.storage.k8s.io').resource('volumesnapshots').check('create').allowed()
      message: Stowage would create volumesnapshots for this policy, so you need the right to create them in every namespace
      reason: Forbidden
    - expression: authorizer.group('groupsnapshot.storage.k8s.io').resource('volumegroupsnapshots').check('create').allowed()
      message: Stowage would create volumegroupsnapshots for this policy, so you need the right to create them in every namespace
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-policy-authors
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-policy-authors
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-run-spec
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationruns
        operations:
        - UPDATE
        scope: "*"
    validations:
    - expression: (!has(object.spec) || dyn(object.spec).all(key, key == 'cleanup' || (has(oldObject.spec) && key in dyn(oldObject.spec) && dyn(oldObject.spec)[key] == dyn(object.spec)[key]))) && (!has(oldObject.spec) || dyn(oldObject.spec).all(key, key == 'cleanup' || (has(object.spec) && key in dyn(object.spec) && dyn(object.spec)[key] == dyn(oldObject.spec)[key])))
      message: Only cleanup may change in a run's spec; start another run instead
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-run-spec
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-run-spec
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-status
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationstrategies/status
        operations:
        - UPDATE
        scope: "*"
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationruns/status
        operations:
        - UPDATE
        scope: "*"
      - apiGroups:
        - stowage.dev
        apiVersions:
        - "*"
        resources:
        - restorepolicies/status
        operations:
        - UPDATE
        scope: "*"
    validations:
    - expression: authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('update').allowed()
      message: Only Stowage writes the status of strategies, runs and policies; edit the spec instead
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-status
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-status
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-marks
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshot.storage.k8s.io
        apiVersions:
        - "*"
        resources:
        - volumesnapshots
        operations:
        - CREATE
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: "!((!has(object.metadata.labels) || object.metadata.labels.all(key, !key.matches('^validated-.*-volume$') || (oldObject != null && has(oldObject.metadata.labels) && key in oldObject.metadata.labels && oldObject.metadata.labels[key] == object.metadata.labels[key]))) && (!has(object.metadata.annotations) || object.metadata.annotations.all(key, !key.startsWith('stowage.dev/validated-') || (oldObject != null && has(oldObject.metadata.annotations) && key in oldObject.metadata.annotations && oldObject.metadata.annotations[key] == object.metadata.annotations[key]))))"
    validations:
    - expression: authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('update').allowed()
      message: Only Stowage marks a snapshot as validated; remove the mark, and test it with stowage validate
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-marks
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-marks
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-policy-labels
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshot.storage.k8s.io
        apiVersions:
        - "*"
        resources:
        - volumesnapshots
        operations:
        - CREATE
        - UPDATE
        scope: "*"
      - apiGroups:
        - groupsnapshot.storage.k8s.io
        apiVersions:
        - "*"
        resources:
        - volumegroupsnapshots
        operations:
        - CREATE
        - UPDATE
        scope: "*"
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationruns
        operations:
        - CREATE
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: "!(!has(object.metadata.labels) || object.metadata.labels.all(key, !key.startsWith('policy.stowage.dev/') || (oldObject != null && has(oldObject.metadata.labels) && key in oldObject.metadata.labels && oldObject.metadata.labels[key] == object.metadata.labels[key])))"
    validations:
    - expression: authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('update').allowed()
      message: Only Stowage sets the labels under policy.stowage.dev/; remove them
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-policy-labels
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-policy-labels
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-run-deletion
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationruns
        operations:
        - DELETE
        scope: "*"
    matchConditions:
    - name: applies
      expression: "'stowage.dev/validation-cleanup' in oldObject.metadata.?finalizers.orValue([])"
    validations:
    - expression: |-
        has(request.options.propagationPolicy)
          ? request.options.propagationPolicy == 'Background'
          : !request.options.?orphanDependents.orValue(false)
            && !oldObject.metadata.finalizers.exists(each, each in ['orphan', 'foregroundDeletion'])
      message: This run's copy must keep its NetworkPolicy until its pods are gone; delete it with --cascade=background
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-run-deletion
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-run-deletion
    validationActions:
    - Deny
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: restorerecords.stowage.dev
    annotations:
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    group: stowage.dev
    scope: Cluster
    names:
      kind: RestoreRecord
      plural: restorerecords
      singular: restorerecord
    versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
      - name: Namespace
        type: string
        jsonPath: .spec.namespace
      - name: Claim
        type: string
        jsonPath: .spec.claim
      - name: State
        type: string
        jsonPath: .status.state
      - name: Data-Age
        type: date
        jsonPath: .status.newestProven.takenAt
      - name: Last-Pass
        type: date
        jsonPath: .status.lastPass.time
      - name: Restore-Seconds
        type: integer
        jsonPath: .status.lastPass.restoreSeconds
      - name: Last-Failure
        type: date
        jsonPath: .status.lastFailure.time
      - name: Volume
        type: string
        jsonPath: .spec.volume
        priority: 1
      - name: Check
        type: string
        jsonPath: .status.lastPass.check
        priority: 1
      - name: Webhook
        type: string
        jsonPath: .status.webhookProblem
        priority: 1
      schema:
        openAPIV3Schema:
          required:
          - spec
          - status
          type: object
          properties:
            spec:
              required:
              - namespace
              - claim
              - claimUid
              - volumeUid
              - format
              - volume
              type: object
              properties:
                namespace:
                  type: string
                  description: Its namespace.
                claim:
                  type: string
                  description: The claim in production.
                claimUid:
                  type: string
                  description: That claim's UID, if the snapshot is of its very volume.
                volumeUid:
                  type: string
                  description: The UID of that claim's PersistentVolume.
                format:
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  type: integer
                  description: The version of the record's format.
                volume:
                  type: string
                  description: The PersistentVolume's name.
              x-kubernetes-preserve-unknown-fields: true
              description: The volume.
            status:
              required:
              - state
              - history
              - countedRuns
              type: object
              properties:
                state:
                  enum:
                  - Failing
                  - Stale
                  - Slow
                  - Unproven
                  - Proven
                  - Exempt
                  - Gone
                  description: As Stowage last saw it. stowage audit decides afresh.
                  type: string
                conditions:
                  description: Ready is true while the state is Proven.
                  type: array
                  items:
                    required:
                    - type
                    - status
                    type: object
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        description: True, False or Unknown.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause in full and, where there is one, the cure.
                      observedGeneration:
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        type: integer
                        description: The generation of the spec that this is about.
                      lastTransitionTime:
                        type: string
                        description: When the condition's status last changed.
                    x-kubernetes-preserve-unknown-fields: true
                objectives:
                  description: Of whatever last covered the volume.
                  required:
                  - maxDataAge
                  type: object
                  properties:
                    maxDataAge:
                      type: string
                      description: How old the newest proven data may be.
                    maxRestoreTime:
                      type: string
                      description: How long a restore may take.
                  x-kubernetes-preserve-unknown-fields: true
                lastPass:
                  required:
                  - run
                  - time
                  - snapshot
                  type: object
                  properties:
                    run:
                      type: string
                      description: The run's name.
                    time:
                      type: string
                      description: When it happened.
                    snapshot:
                      required:
                      - name
                      - takenAt
                      type: object
                      properties:
                        name:
                          type: string
                          description: Its name.
                        takenAt:
                          type: string
                          description: When it was taken.
                      x-kubernetes-preserve-unknown-fields: true
                      description: The snapshot that was restored.
                    check:
                      type: string
                      description: The check that ran.
                    depth:
                      type: string
                      description: Verified, if the engine checked its structure; else Read.
                    counts:
                      type: object
                      properties:
                        files:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: Files read.
                        bytes:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: Bytes read.
                        tables:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: Tables or collections checked.
                        rows:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: Rows, documents or keys found.
                      x-kubernetes-preserve-unknown-fields: true
                      description: What the check counted.
                    restoreSeconds:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: From the first object created until the data was open.
                    warning:
                      type: string
                      description: What the check found amiss, though it passed.
                  x-kubernetes-preserve-unknown-fields: true
                  description: The latest pass.
                lastFailure:
                  required:
                  - run
                  - time
                  - reason
                  - message
                  - snapshot
                  type: object
                  properties:
                    run:
                      type: string
                      description: The run's name.
                    time:
                      type: string
                      description: When it happened.
                    reason:
                      type: string
                      description: The cause, in one word.
                    message:
                      type: string
                      description: The cause in full and, where there is one, the cure.
                    snapshot:
                      required:
                      - name
                      - takenAt
                      type: object
                      properties:
                        name:
                          type: string
                          description: Its name.
                        takenAt:
                          type: string
                          description: When it was taken.
                      x-kubernetes-preserve-unknown-fields: true
                      description: The snapshot that was restored.
                    check:
                      type: string
                      description: The check that ran.
                    depth:
                      type: string
                      description: Verified, if the engine checked its structure; else Read.
                    counts:
                      type: object
                      properties:
                        files:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: Files read.
                        bytes:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: Bytes read.
                        tables:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: Tables or collections checked.
                        rows:
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          type: integer
                          description: Rows, documents or keys found.
                      x-kubernetes-preserve-unknown-fields: true
                      description: What the check counted.
                    restoreSeconds:
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      type: integer
                      description: From the first object created until the data was open.
                  x-kubernetes-preserve-unknown-fields: true
                  description: The latest run that found the data bad.
                lastError:
                  description: The last run that learned nothing about the volume.
                  required:
                  - run
                  - time
                  - reason
                  - message
                  type: object
                  properties:
                    run:
                      type: string
                      description: The run's name.
                    time:
                      type: string
                      description: When it happened.
                    reason:
                      type: string
                      description: The cause, in one word.
                    message:
                      type: string
                      description: The cause in full and, where there is one, the cure.
                  x-kubernetes-preserve-unknown-fields: true
                newestProven:
                  description: The newest snapshot that has passed. Proof ages from it.
                  required:
                  - name
                  - takenAt
                  type: object
                  properties:
                    name:
                      type: string
                      description: Its name.
                    takenAt:
                      type: string
                      description: When it was taken.
                  x-kubernetes-preserve-unknown-fields: true
                history:
                  required:
                  - firstDay
                  - days
                  description: Each UTC day's passes (P) and failures (F); E for only errors, - for no run.
                  type: object
                  properties:
                    firstDay:
                      type: string
                      description: The first of those days, in UTC.
                    days:
                      type: string
                      description: The counts, packed.
                  x-kubernetes-preserve-unknown-fields: true
                countedRuns:
                  description: The latest runs in the history, so that none counts twice.
                  type: array
                  items:
                    type: string
                unsent:
                  description: Changes of state that the webhook has yet to accept.
                  type: array
                  items:
                    required:
                    - from
                    - to
                    - time
                    type: object
                    properties:
                      from:
                        enum:
                        - Failing
                        - Stale
                        - Slow
                        - Unproven
                        - Proven
                        - Exempt
                        - Gone
                        type: string
                        description: The state before.
                      to:
                        enum:
                        - Failing
                        - Stale
                        - Slow
                        - Unproven
                        - Proven
                        - Exempt
                        - Gone
                        type: string
                        description: The state after.
                      time:
                        type: string
                        description: When it happened.
                    x-kubernetes-preserve-unknown-fields: true
                webhookProblem:
                  type: string
                  description: Why the webhook's last post failed.
              x-kubernetes-preserve-unknown-fields: true
              description: What Stowage last saw. Only Stowage writes it.
          x-kubernetes-preserve-unknown-fields: true
          description: One volume's restore tests over 400 days. Only Stowage writes it.
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-records
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - stowage.dev
        apiVersions:
        - "*"
        resources:
        - restorerecords
        operations:
        - CREATE
        - UPDATE
        - DELETE
        scope: "*"
    validations:
    - expression: authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('update').allowed()
      message: Only Stowage writes RestoreRecords; to change one, test its volume with stowage validate
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-records
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-records
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-velero-retain
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshot.storage.k8s.io
        apiVersions:
        - "*"
        resources:
        - volumesnapshotcontents
        operations:
        - CREATE
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: (object != null && 'stowage.dev/validation-run' in object.metadata.?labels.orValue({})) || (oldObject != null && 'stowage.dev/validation-run' in oldObject.metadata.?labels.orValue({}))
    validations:
    - expression: (object != null && 'stowage.dev/validation-run' in object.metadata.?labels.orValue({})) && object.spec.deletionPolicy == 'Retain'
      message: This content shares its snapshot with a backup, which Delete would destroy; keep Retain and the label stowage.dev/validation-run
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-velero-retain
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-velero-retain
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-velero-contents
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshot.storage.k8s.io
        apiVersions:
        - "*"
        resources:
        - volumesnapshotcontents
        operations:
        - CREATE
        - DELETE
        scope: "*"
    matchConditions:
    - name: applies
      expression: "!(request.operation == 'DELETE' ? (oldObject != null && 'stowage.dev/validation-run' in oldObject.metadata.?labels.orValue({})) : (object != null && 'stowage.dev/validation-run' in object.metadata.?labels.orValue({})))"
    validations:
    - expression: "!(authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('update').allowed() && !authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('delete').allowed())"
      message: Stowage creates and deletes only its runs' own contents; use another account for others
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-velero-contents
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-velero-contents
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-velero-downloads
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - velero.io
        apiVersions:
        - "*"
        resources:
        - downloadrequests
        operations:
        - CREATE
        - DELETE
        scope: "*"
    matchConditions:
    - name: applies
      expression: authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('update').allowed() && !authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('delete').allowed()
    validations:
    - expression: "(request.operation == 'DELETE' ? (oldObject != null && 'policy.stowage.dev/download' in oldObject.metadata.?labels.orValue({})) : (object != null && 'policy.stowage.dev/download' in object.metadata.?labels.orValue({}))) && (object == null || (object.spec.target.kind == 'BackupVolumeInfos' && !has(object.status)))"
      message: Stowage asks Velero only for a backup's list of volumes, and deletes only its own requests; use another account for others
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-velero-downloads
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-velero-downloads
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-velero-links
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - velero.io
        apiVersions:
        - "*"
        resources:
        - downloadrequests
        operations:
        - CREATE
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: (object != null && 'policy.stowage.dev/download' in object.metadata.?labels.orValue({}))
    validations:
    - expression: "oldObject == null ? authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('update').allowed() : authorizer.group('velero.io').resource('restores').namespace(request.namespace).check('create').allowed()"
      message: Only Stowage makes a request with the label policy.stowage.dev/download, and only Velero answers it; leave the label off yours
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-velero-links
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-velero-links
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-velero-runs
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - snapshotmanager.ciscosso.io
        apiVersions:
        - "*"
        resources:
        - validationruns
        operations:
        - CREATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: object.?spec.volumes.velero.hasValue()
    validations:
    - expression: authorizer.group('snapshotmanager.ciscosso.io').resource('validationruns').subresource('verdict').check('update').allowed()
      message: Only a RestorePolicy tests Velero's backups; set its spec.snapshots.velero
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-velero-runs
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-velero-runs
    validationActions:
    - Deny
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-validation-velero-authors
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - stowage.dev
        apiVersions:
        - "*"
        resources:
        - restorepolicies
        operations:
        - CREATE
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: object.?spec.snapshots.velero.hasValue() && (oldObject == null || object.?spec != oldObject.?spec)
    validations:
    - expression: authorizer.group('snapshot.storage.k8s.io').resource('volumesnapshotcontents').check('create').allowed()
      message: Stowage would create volumesnapshotcontents for this policy, so you need the right to create them
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-validation-velero-authors
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-validation-velero-authors
    validationActions:
    - Deny
- apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata:
    name: stowage-restore-test
    labels:
      app.kubernetes.io/managed-by: stowage
  description: The pods of restore tests yield to all others, and preempt none.
  value: -10
  preemptionPolicy: Never
- apiVersion: v1
  kind: ConfigMap
  metadata:
    namespace: stowage-system
    name: snapshot-validation-running
    labels:
      app.kubernetes.io/managed-by: stowage
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-snapshot-validation-by-label
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    failurePolicy: Fail
    matchConstraints:
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      resourceRules:
      - apiGroups:
        - rbac.authorization.k8s.io
        apiVersions:
        - "*"
        resources:
        - rolebindings
        operations:
        - CREATE
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: object.metadata.name == 'stowage-snapshot-validation-by-label' && (oldObject == null || object.?subjects != oldObject.?subjects)
    validations:
    - expression: namespaceObject.metadata.?labels[?'opt-in.stowage.dev/snapshot-validation'].orValue('') == 'true' && request.namespace != 'stowage-system'
      message: snapshot-validation gets rights only in a namespace labelled opt-in.stowage.dev/snapshot-validation=true, and never in stowage-system
      reason: Forbidden
    - expression: |-
        object.roleRef.kind == 'ClusterRole' && object.roleRef.name == 'stowage-snapshot-validation-by-label' && object.?subjects.orValue([]).all(each, each.kind == 'ServiceAccount'
            ? each.?namespace.orValue('') == 'stowage-system' && each.name in ['stowage-snapshot-validation', 'stowage']
            : each.kind == 'Group' && each.name == 'stowage:snapshot-validation')
      message: this binding may give only the ClusterRole stowage-snapshot-validation-by-label, and only to Stowage
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-snapshot-validation-by-label
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-snapshot-validation-by-label
    validationActions:
    - Deny
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: stowage-snapshot-validation-by-label
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies
    verbs:
    - list
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns
    verbs:
    - create
    - delete
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshots
    verbs:
    - get
    - list
    - create
    - patch
    - delete
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshots
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - resourcequotas
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - get
    - list
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - get
    - list
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - ""
    resources:
    - services
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - serviceaccounts
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - replicationcontrollers
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - daemonsets
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - pods/log
    verbs:
    - get
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings/stowage-snapshot-validation-by-label
    verbs:
    - get
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    namespace: stowage-system
    name: stowage-snapshot-validation
    labels:
      app.kubernetes.io/managed-by: stowage
  automountServiceAccountToken: false
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: stowage-snapshot-validation
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: stowage-snapshot-validation
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-snapshot-validation
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage
  - kind: Group
    name: stowage:snapshot-validation
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: stowage-snapshot-validation
    namespace: stowage-system
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    resourceNames:
    - snapshot-validation-running
    verbs:
    - get
    - patch
  - apiGroups:
    - ""
    resources:
    - configmaps
    resourceNames:
    - snapshot-validation-namespaces
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - configmaps
    resourceNames:
    - controls
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - configmaps
    resourceNames:
    - probe-replies
    verbs:
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: stowage-snapshot-validation
    namespace: stowage-system
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: stowage-snapshot-validation
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-snapshot-validation
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage
  - kind: Group
    name: stowage:snapshot-validation
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: stowage-snapshot-validation-watch
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns
    verbs:
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    verbs:
    - list
    - watch
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    verbs:
    - list
    - watch
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - services
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - serviceaccounts
    verbs:
    - list
    - watch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshots
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - persistentvolumes
    verbs:
    - list
    - watch
  - apiGroups:
    - stowage.dev
    resources:
    - restorerecords
    verbs:
    - list
    - watch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies
    verbs:
    - list
    - watch
  - apiGroups:
    - stowage.dev
    resources:
    - restorepolicies
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - list
    - watch
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotclasses
    verbs:
    - list
    - watch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings
    resourceNames:
    - stowage-snapshot-validation-by-label
    verbs:
    - list
    - watch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterrolebindings
    resourceNames:
    - stowage-snapshot-validation
    verbs:
    - list
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: stowage-snapshot-validation-watch
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: stowage-snapshot-validation-watch
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-forwarder
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage
  - kind: Group
    name: stowage:forwarder
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: stowage-snapshot-validation-watch
    namespace: stowage-system
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    resourceNames:
    - snapshot-validation-namespaces
    verbs:
    - list
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: stowage-snapshot-validation-watch
    namespace: stowage-system
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: stowage-snapshot-validation-watch
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-forwarder
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage
  - kind: Group
    name: stowage:forwarder
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: stowage-snapshot-validation-view
    labels:
      rbac.authorization.k8s.io/aggregate-to-view: "true"
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - stowage.dev
    resources:
    - restorerecords
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - stowage.dev
    resources:
    - restorepolicies
    verbs:
    - get
    - list
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: stowage-snapshot-validation-edit
    labels:
      rbac.authorization.k8s.io/aggregate-to-edit: "true"
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies
    verbs:
    - create
    - update
    - patch
    - delete
    - deletecollection
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns
    verbs:
    - create
    - update
    - patch
    - delete
    - deletecollection
none:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: stowage-snapshot-validation
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies
    verbs:
    - get
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies/status
    verbs:
    - patch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns
    verbs:
    - get
    - list
    - patch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns/status
    verbs:
    - patch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns/verdict
    verbs:
    - update
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - create
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotcontents
    verbs:
    - get
  - apiGroups:
    - storage.k8s.io
    resources:
    - storageclasses
    verbs:
    - list
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotclasses
    verbs:
    - list
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshotclasses
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - persistentvolumes
    verbs:
    - get
    - list
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    verbs:
    - get
  - apiGroups:
    - stowage.dev
    resources:
    - restorerecords
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - stowage.dev
    resources:
    - restorepolicies
    verbs:
    - get
    - list
  - apiGroups:
    - stowage.dev
    resources:
    - restorepolicies/status
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - get
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterrolebindings
    resourceNames:
    - stowage-snapshot-validation
    verbs:
    - get
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings
    resourceNames:
    - stowage-snapshot-validation-by-label
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterroles
    resourceNames:
    - stowage-snapshot-validation-by-label
    verbs:
    - bind
- apiVersion: v1
  kind: ConfigMap
  metadata:
    namespace: stowage-system
    name: snapshot-validation-namespaces
    labels:
      app.kubernetes.io/managed-by: stowage
  data:
    namespaces: ""
named:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: stowage-snapshot-validation
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies
    verbs:
    - get
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies/status
    verbs:
    - patch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns
    verbs:
    - get
    - list
    - patch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns/status
    verbs:
    - patch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns/verdict
    verbs:
    - update
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - create
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotcontents
    verbs:
    - get
  - apiGroups:
    - storage.k8s.io
    resources:
    - storageclasses
    verbs:
    - list
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotclasses
    verbs:
    - list
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshotclasses
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - persistentvolumes
    verbs:
    - get
    - list
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    verbs:
    - get
  - apiGroups:
    - stowage.dev
    resources:
    - restorerecords
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - stowage.dev
    resources:
    - restorepolicies
    verbs:
    - get
    - list
  - apiGroups:
    - stowage.dev
    resources:
    - restorepolicies/status
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - get
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterrolebindings
    resourceNames:
    - stowage-snapshot-validation
    verbs:
    - get
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings
    resourceNames:
    - stowage-snapshot-validation-by-label
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterroles
    resourceNames:
    - stowage-snapshot-validation-by-label
    verbs:
    - bind
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: stowage-snapshot-validation
    namespace: each-opted-in-namespace
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies
    verbs:
    - list
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns
    verbs:
    - create
    - delete
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshots
    verbs:
    - get
    - list
    - create
    - patch
    - delete
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshots
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - resourcequotas
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - get
    - list
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - get
    - list
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - ""
    resources:
    - services
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - serviceaccounts
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - replicationcontrollers
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - daemonsets
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - pods/log
    verbs:
    - get
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings/stowage-snapshot-validation-by-label
    verbs:
    - get
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: stowage-snapshot-validation
    namespace: each-opted-in-namespace
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: stowage-snapshot-validation
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-snapshot-validation
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage
  - kind: Group
    name: stowage:snapshot-validation
- apiVersion: v1
  kind: ConfigMap
  metadata:
    namespace: stowage-system
    name: snapshot-validation-namespaces
    labels:
      app.kubernetes.io/managed-by: stowage
  data:
    namespaces: each-opted-in-namespace
every:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: stowage-snapshot-validation
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies
    verbs:
    - get
    - list
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationstrategies/status
    verbs:
    - patch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns
    verbs:
    - get
    - list
    - patch
    - create
    - delete
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns/status
    verbs:
    - patch
  - apiGroups:
    - snapshotmanager.ciscosso.io
    resources:
    - validationruns/verdict
    verbs:
    - update
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - create
    - list
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotcontents
    verbs:
    - get
  - apiGroups:
    - storage.k8s.io
    resources:
    - storageclasses
    verbs:
    - list
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotclasses
    verbs:
    - list
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshotclasses
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - persistentvolumes
    verbs:
    - get
    - list
  - apiGroups:
    - ""
    resources:
    - persistentvolumeclaims
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - stowage.dev
    resources:
    - restorerecords
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - stowage.dev
    resources:
    - restorepolicies
    verbs:
    - get
    - list
  - apiGroups:
    - stowage.dev
    resources:
    - restorepolicies/status
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - get
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshots
    verbs:
    - get
    - list
    - create
    - patch
    - delete
  - apiGroups:
    - groupsnapshot.storage.k8s.io
    resources:
    - volumegroupsnapshots
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - resourcequotas
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - get
    - list
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - get
    - list
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    verbs:
    - get
    - list
    - create
    - delete
    - patch
  - apiGroups:
    - ""
    resources:
    - services
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - serviceaccounts
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - get
    - list
    - create
    - delete
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - replicationcontrollers
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - daemonsets
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - pods/log
    verbs:
    - get
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterrolebindings
    resourceNames:
    - stowage-snapshot-validation
    verbs:
    - get
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings
    resourceNames:
    - stowage-snapshot-validation-by-label
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterroles
    resourceNames:
    - stowage-snapshot-validation-by-label
    verbs:
    - bind
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings/stowage-snapshot-validation-by-label
    verbs:
    - get
- apiVersion: v1
  kind: ConfigMap
  metadata:
    namespace: stowage-system
    name: snapshot-validation-namespaces
    labels:
      app.kubernetes.io/managed-by: stowage
  data:
    namespaces: "*"
velero:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: stowage-snapshot-validation-velero
    namespace: velero
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - velero.io
    resources:
    - backups
    verbs:
    - get
    - list
  - apiGroups:
    - velero.io
    resources:
    - backupstoragelocations
    verbs:
    - get
  - apiGroups:
    - velero.io
    resources:
    - downloadrequests
    verbs:
    - get
    - create
    - delete
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: stowage-snapshot-validation-velero
    namespace: velero
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: stowage-snapshot-validation-velero
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-snapshot-validation
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage
  - kind: Group
    name: stowage:snapshot-validation
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: stowage-snapshot-validation-velero
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - snapshot.storage.k8s.io
    resources:
    - volumesnapshotcontents
    verbs:
    - list
    - create
    - delete
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: stowage-snapshot-validation-velero
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: stowage-snapshot-validation-velero
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-snapshot-validation
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage
  - kind: Group
    name: stowage:snapshot-validation
uninstall:
- apiGroups:
  - snapshotmanager.ciscosso.io
  resources:
  - validationruns
  verbs:
  - get
  - list
  - patch
  - create
  - delete
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - patch
  - create
  - delete
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - patch
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - patch
  - create
  - delete
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshots
  verbs:
  - get
  - list
  - patch
  - create
  - delete
- apiGroups:
  - stowage.dev
  resources:
  - restorerecords
  verbs:
  - get
  - list
  - patch
  - create
  - delete
- apiGroups:
  - snapshotmanager.ciscosso.io
  resources:
  - validationstrategies
  verbs:
  - get
  - list
  - patch
- apiGroups:
  - stowage.dev
  resources:
  - restorepolicies
  verbs:
  - get
  - list
  - patch
- apiGroups:
  - snapshotmanager.ciscosso.io
  resources:
  - validationstrategies/status
  verbs:
  - patch
- apiGroups:
  - snapshotmanager.ciscosso.io
  resources:
  - validationruns/status
  verbs:
  - patch
- apiGroups:
  - snapshotmanager.ciscosso.io
  resources:
  - validationruns/verdict
  verbs:
  - update
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - list
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotcontents
  verbs:
  - get
  - delete
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - list
- apiGroups:
  - snapshot.storage.k8s.io
  resources:
  - volumesnapshotclasses
  verbs:
  - list
- apiGroups:
  - groupsnapshot.storage.k8s.io
  resources:
  - volumegroupsnapshotclasses
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - persistentvolumes
  verbs:
  - get
  - list
- apiGroups:
  - stowage.dev
  resources:
  - restorepolicies/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - groupsnapshot.storage.k8s.io
  resources:
  - volumegroupsnapshots
  verbs:
  - get
  - list
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - resourcequotas
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
  - list
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - list
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - serviceaccounts
  verbs:
  - get
  - list
  - create
  - delete
- apiGroups:
  - networking.k8s.io
  resources:
  - networkpolicies
  verbs:
  - get
  - list
  - create
  - delete
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - replicationcontrollers
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - replicasets
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterrolebindings
  resourceNames:
  - stowage-snapshot-validation
  verbs:
  - get
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - rolebindings
  resourceNames:
  - stowage-snapshot-validation-by-label
  verbs:
  - get
  - create
  - patch
  - delete
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterroles
  resourceNames:
  - stowage-snapshot-validation-by-label
  verbs:
  - bind
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - rolebindings/stowage-snapshot-validation-by-label
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - configmaps
  resourceNames:
  - snapshot-validation-running
  verbs:
  - get
  - patch
- apiGroups:
  - ""
  resources:
  - configmaps
  resourceNames:
  - snapshot-validation-namespaces
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - configmaps
  resourceNames:
  - controls
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - configmaps
  resourceNames:
  - probe-replies
  verbs:
  - patch
