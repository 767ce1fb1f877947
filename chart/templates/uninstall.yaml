{{- $rules := (.Files.Get "generated/common.yaml" | fromYaml).uninstall -}}
{{- $functions := include "stowage.functions" . | fromJsonArray -}}
{{- range $functions -}}
  {{- $rules = concat $rules ($.Files.Get (printf "generated/%s.yaml" .) | fromYaml).uninstall -}}
{{- end -}}
{{- $pod := include "stowage.pod" . | fromJson -}}
{{- $container := omit (first $pod.containers) "livenessProbe" "readinessProbe" "ports" -}}
{{- $_ := set $container "args" (list "uninstall" "--config" "/etc/stowage/config.yaml" "--functions" (join "," $functions)) -}}
{{- $_ = set $container "terminationMessagePolicy" "FallbackToLogsOnError" -}}
{{- $_ = set $pod "containers" (list $container) -}}
{{- $_ = set $pod "serviceAccountName" "stowage-uninstall" -}}
{{- $_ = set $pod "restartPolicy" "Never" -}}
{{- /* These objects, and their rights, exist only while Helm uninstalls. */ -}}
{{- $hook := dict "helm.sh/hook" "pre-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: stowage-system
  name: stowage-uninstall
  annotations: {{ toJson $hook }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stowage-uninstall
  annotations: {{ toJson $hook }}
rules: {{- toYaml $rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: stowage-uninstall
  annotations: {{ toJson $hook }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: stowage-uninstall }
subjects: [{ kind: ServiceAccount, namespace: stowage-system, name: stowage-uninstall }]
---
apiVersion: batch/v1
kind: Job
metadata:
  namespace: stowage-system
  name: stowage-uninstall
  annotations: {{ merge (dict "helm.sh/hook-weight" "1") $hook | toJson }}
spec:
  backoffLimit: 0
  template:
    spec: {{- toYaml $pod | nindent 6 }}
