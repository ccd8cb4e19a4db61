# nodedescd on every node of a Kubernetes cluster; see docs/kubernetes.md.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nodedescd
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: nodedescd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nodedescd
    spec:
      # The devices, their events and the lock against a second daemon belong to the node's network namespace.
      hostNetwork: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      # Nodes with InfiniBand are often tainted for GPU jobs.
      tolerations:
        - operator: Exists
      containers:
        - name: nodedescd
          image: localhost/nodedescd:latest
          imagePullPolicy: IfNotPresent
          args: ["--host", "$(NODE_NAME)"]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          securityContext:
            # Kubernetes has no lesser way to open a node's umad devices and write to its sysfs.
            privileged: true
            readOnlyRootFilesystem: true
          # It fails for this node's own faults, most of which no restart would cure, and never for the fabric's.
          readinessProbe:
            exec:
              command: ["nodedescd", "health", "--grace", "0"]
            periodSeconds: 30
            timeoutSeconds: 15
          resources:
            requests:
              cpu: 1m
              memory: 16Mi
          # The default is in /dev, which is the node's.
          terminationMessagePath: /run/termination-log
          volumeMounts:
            # The whole of it, since /dev/infiniband goes and comes back with the driver.
            - name: dev
              mountPath: /dev
            - name: run
              mountPath: /run/nodedescd
      volumes:
        - name: dev
          hostPath:
            path: /dev
            type: Directory
        - name: run
          emptyDir: {}
