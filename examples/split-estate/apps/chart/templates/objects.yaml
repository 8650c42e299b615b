apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      containers:
        - name: web
          image: {{ .Values.image }}
{{- if .Values.persistence }}
          volumeMounts: [{ name: orders, mountPath: /orders }]
      volumes: [{ name: orders, persistentVolumeClaim: { claimName: orders } }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: orders
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
{{- end }}
