functions:
- storage-class
- pvc-count
- data-volume
- snapshot-validation
- azure-disk
- db-component
run:
- apiVersion: v1
  kind: Namespace
  metadata:
    name: stowage-system
    labels:
      pod-security.kubernetes.io/enforce: restricted
      app.kubernetes.io/managed-by: stowage
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    namespace: stowage-system
    name: stowage
    labels:
      app.kubernetes.io/managed-by: stowage
  automountServiceAccountToken: false
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    namespace: stowage-system
    name: stowage-forwarder
    labels:
      app.kubernetes.io/managed-by: stowage
  automountServiceAccountToken: false
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: stowage-forwarder
    namespace: stowage-system
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    resourceNames:
    - forwarder
    verbs:
    - get
    - create
    - patch
  - apiGroups:
    - ""
    resources:
    - configmaps
    resourceNames:
    - controls
    verbs:
    - list
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: stowage-forwarder
    namespace: stowage-system
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: stowage-forwarder
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-forwarder
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage
  - kind: Group
    name: stowage:forwarder
forward:
- apiVersion: v1
  kind: Namespace
  metadata:
    name: stowage-system
    labels:
      pod-security.kubernetes.io/enforce: restricted
      app.kubernetes.io/managed-by: stowage
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    namespace: stowage-system
    name: stowage-forwarder
    labels:
      app.kubernetes.io/managed-by: stowage
  automountServiceAccountToken: false
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: stowage-forwarder
    namespace: stowage-system
    labels:
      app.kubernetes.io/managed-by: stowage
  rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    resourceNames:
    - forwarder
    verbs:
    - get
    - create
    - patch
  - apiGroups:
    - ""
    resources:
    - configmaps
    resourceNames:
    - controls
    verbs:
    - list
    - watch
    - get
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: stowage-forwarder
    namespace: stowage-system
    labels:
      app.kubernetes.io/managed-by: stowage
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: stowage-forwarder
  subjects:
  - kind: ServiceAccount
    namespace: stowage-system
    name: stowage-forwarder
  - kind: Group
    name: stowage:forwarder
overwriteGuard:
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata:
    name: stowage-keeps-other-crds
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
        - apiextensions.k8s.io
        apiVersions:
        - "*"
        resources:
        - customresourcedefinitions
        operations:
        - UPDATE
        scope: "*"
    matchConditions:
    - name: applies
      expression: object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'stowage'
    validations:
    - expression: oldObject.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'stowage'
      message: another product installed this CRD; print Stowage's manifests again, with --crds own
      reason: Forbidden
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata:
    name: stowage-keeps-other-crds
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    policyName: stowage-keeps-other-crds
    validationActions:
    - Deny
deployment:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    namespace: stowage-system
    name: ""
    labels:
      app.kubernetes.io/managed-by: stowage
  spec:
    replicas: 1
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
    selector:
      matchLabels:
        app.kubernetes.io/name: ""
    template:
      metadata:
        labels:
          app.kubernetes.io/name: ""
        annotations:
          stowage.dev/config: f4c921f12580ebc2
      spec:
        serviceAccountName: ""
        automountServiceAccountToken: true
        enableServiceLinks: false
        nodeSelector:
          kubernetes.io/os: linux
        securityContext:
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        containers:
        - name: stowage
          image: ""
          args:
          - run
          - --config
          - /etc/stowage/config.yaml
          - --listen
          - 0.0.0.0:8080
          envFrom:
          - secretRef:
              name: stowage-credentials
              optional: true
          ports:
          - name: http
            containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 50m
              memory: 192Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
              - ALL
          volumeMounts:
          - name: config
            mountPath: /etc/stowage
            readOnly: true
        volumes:
        - name: config
          configMap:
            name: ""
uninstall:
- apiGroups:
  - apps
  resources:
  - deployments
  resourceNames:
  - stowage
  verbs:
  - get
  - patch
- apiGroups:
  - apps
  resources:
  - deployments
  resourceNames:
  - stowage-forwarder
  verbs:
  - get
  - patch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
