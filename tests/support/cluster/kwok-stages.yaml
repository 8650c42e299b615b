# What kwok does to a pod in a kubelet's place. Readiness takes two seconds, so that a gap shows.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: start
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: .metadata.deletionTimestamp, operator: DoesNotExist }
      - { key: .status.podIP, operator: DoesNotExist }
  delay: { durationMilliseconds: 2000 }
  next:
    statusTemplate: |
      phase: Running
      podIP: {{ PodIPWith .spec.nodeName false .metadata.uid .metadata.name .metadata.namespace | Quote }}
      conditions:
        - type: Ready
          status: "True"
          lastTransitionTime: {{ Now | Quote }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: stop
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: .metadata.deletionTimestamp, operator: Exists }
      # kwok deletes by name, so a second delete would hit the StatefulSet's next pod.
      - { key: .metadata.deletionGracePeriodSeconds | tostring, operator: NotIn, values: ["0"] }
  delay: { durationMilliseconds: 300 }
  next:
    delete: true
