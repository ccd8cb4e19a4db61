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
  # Cards keep their names while a pod is replaced. A few sick nodes do not halt a rollout, and a pod that cannot
  # stay up halts it at a tenth of the cluster.
  minReadySeconds: 10
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nodedescd
    spec:
      # The devices and their events belong to the node's network namespace.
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
          # With --standby it writes nothing while the node has a nodedescd of its own.
          args: ["--standby", "--host", "$(NODE_NAME)"]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          securityContext:
            # Kubernetes has no lesser way to open a node's umad devices and write to its sysfs.
            privileged: true
            readOnlyRootFilesystem: true
          # It fails when a card's name does not identify this node, and never for a fault of the fabric.
          readinessProbe:
            exec:
              command: ["nodedescd", "health", "--grace", "30"]
            periodSeconds: 30
            timeoutSeconds: 15
            failureThreshold: 2
          resources:
            requests:
              cpu: 1m
              memory: 16Mi
            # The probe and `kubectl exec` count too, and an audit of a large fabric needs the most.
            limits:
              memory: 128Mi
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
        # It holds the lock that keeps two daemons from writing.
        - name: run
          hostPath:
            path: /run/nodedescd
            type: DirectoryOrCreate
