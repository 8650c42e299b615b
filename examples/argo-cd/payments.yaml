# The app, as it is kept in Git for Argo CD. Put your own account's id in the role's ARN.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ledger
  namespace: payments
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/ledger
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ledger
  namespace: payments
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 100Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  namespace: payments
spec:
  selector:
    matchLabels: { app: ledger }
  template:
    metadata:
      labels: { app: ledger }
    spec:
      serviceAccountName: ledger
      containers:
        - name: ledger
          image: nginx:1.27
          envFrom:
            - secretRef: { name: bank-login }
          volumeMounts:
            - { name: data, mountPath: /data }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: ledger }
---
apiVersion: example.com/v1
kind: Backup
metadata:
  name: nightly
  namespace: payments
