{{- $account := include "stowage.account" . -}}
{{- $pod := include "stowage.pod" . | fromJson -}}
{{- $container := first $pod.containers -}}
{{- with .Values.fleet.queuePrefix -}}
  {{- $_ := required "a forwarder needs clusterName, the name under which its cluster is registered" $.Values.clusterName -}}
  {{- $_ = set $container "args" (concat (list "forward" "--queue-prefix" .) (rest $container.args)) -}}
{{- end -}}
{{- $cluster := dict
  "name" (.Values.clusterName | default "in-cluster")
  "inCluster" true
  "functions" (include "stowage.functions" . | fromJsonArray)
  "settings" (include "stowage.settings" . | fromJson) -}}
{{- $config := dict "clusters" (list $cluster) | toYaml -}}
{{- $labels := dict "app.kubernetes.io/name" $account -}}
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: stowage-system
  name: {{ $account }}
  labels: { app.kubernetes.io/managed-by: stowage }
data: {{ dict "config.yaml" $config | toJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: stowage-system
  name: {{ $account }}
  labels: { app.kubernetes.io/managed-by: stowage }
spec:
  replicas: 1
  strategy: {{ (.Files.Get "generated/common.yaml" | fromYaml).deployment.spec.strategy | toJson }}
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ merge (deepCopy $labels) .Values.podLabels | toJson }}
      # The digest restarts the pod when its configuration changes.
      annotations: {{ merge (dict "stowage.dev/config" (sha256sum $config | trunc 16)) .Values.podAnnotations | toJson }}
    spec: {{- toYaml $pod | nindent 6 }}
