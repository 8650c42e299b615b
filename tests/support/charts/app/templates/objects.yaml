apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: { app: "{{ .Release.Name }}", tier: "{{ .Values.tier }}" }
  template:
    metadata:
      labels: { app: "{{ .Release.Name }}", tier: "{{ .Values.tier }}" }
    spec:
      containers:
        - name: web
          image: {{ .Values.image }}
          env: [{ name: PASSWORD, value: "{{ .Values.password }}" }]
          envFrom: [{ configMapRef: { name: "{{ .Release.Name }}-settings" } }]
{{- if .Values.service }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-{{ .Values.service }}
spec:
  type: {{ .Values.serviceType }}
  selector: { app: "{{ .Release.Name }}", tier: "{{ .Values.selects }}" }
  ports:
    - port: {{ .Values.port }}
{{- end }}
{{- if .Values.settings }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
  annotations:
data: { image: "{{ .Values.image }}" }
{{- end }}
{{- if .Values.persistence }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-data
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: {{ .Values.storageClass }}
  resources: { requests: { storage: "{{ .Values.size }}" } }
{{- end }}
{{- if .Values.keep }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-kept
  annotations: { helm.sh/resource-policy: keep }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
{{- end }}
{{- if .Values.crd }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.{{ .Values.group }}
spec:
  group: {{ .Values.group }}
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }
{{- end }}
{{- if .Values.budgetApi }}
---
apiVersion: {{ .Values.budgetApi }}
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}-web
spec:
  maxUnavailable: 1
{{- end }}
